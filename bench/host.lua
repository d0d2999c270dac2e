-- Files, folders and the shell. bench/run names the folders.
local host = {
  source = os.getenv "BENCH_SOURCE",
  binaries = os.getenv "BENCH_BINARIES",
  scratch = os.getenv "BENCH_SCRATCH",
}

--- The file's content, or nil if there is none.
function host.read(path)
  local file <close> = io.open(path, "rb")
  return file and file:read "a"
end

function host.write(path, text, mode)
  local file <close> = assert(io.open(path, mode or "wb"))
  assert(file:write(text))
end

--- Like string.format, with every argument quoted for the shell.
function host.command(format, ...)
  local words = {}
  for k, word in ipairs { ... } do
    words[k] = "'" .. tostring(word):gsub("'", [['\'']]) .. "'"
  end
  return format:format(table.unpack(words))
end

--- What the command prints, or nil if it fails.
function host.output(command)
  local pipe = assert(io.popen(command))
  local text = pipe:read "a"
  return pipe:close() and text:gsub("\n$", "") or nil
end

return host
