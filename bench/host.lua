-- Files, folders and the shell. bench/run names the folders.
local host = {
  source = os.getenv "BENCH_SOURCE",
  binaries = os.getenv "BENCH_BINARIES",
  scratch = os.getenv "BENCH_SCRATCH",
  cub_headers = os.getenv "BENCH_CUB",
  lua_headers = os.getenv "BENCH_LUA_HEADERS",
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

--- Runs the commands, one on each processor at a time. Gives whether all of them succeeded.
function host.in_parallel(commands)
  local pipe = assert(io.popen([[xargs -0 -r -n 1 -P "$(nproc)" sh -c]], "w"))
  pipe:write(table.concat(commands, "\0"))
  return pipe:close()
end

--- The command that has a new process do a task of child.lua.
function host.child(task, ...)
  return host.command("lua5.4 %s %s" .. (" %s"):rep(select("#", ...)), host.source .. "/child.lua",
    task, ...)
end

return host
