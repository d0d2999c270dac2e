-- gpuprim bundle
local gp = require "gpuprim"
local load_script = require "gpuprim.cli.script"
local progress = require "gpuprim.cli.progress"
local text = require "gpuprim.cli.text"

local bundle = {}

local OPTIONS = { ["--targets"] = "targets", ["-o"] = "dir", ["--output"] = "dir",
  ["--file"] = "file" }

---@param words string[]
---@return { dir: string?, file: string?, targets: string?, script: string, arguments: string[] }?
---@return string? misuse
local function read_words(words)
  local request, at = { arguments = {} }, 1
  while words[at] and words[at] ~= "--" do
    local word = words[at]
    local option, value = word:match "^(%-%-[^=]*)=(.*)"
    local key = OPTIONS[option or word]
    if key then
      at = at + (value and 0 or 1)
      request[key] = value or words[at]
      if (request[key] or "") == "" then
        return nil, (option or word) .. " needs a value"
      end
    elseif word:find "^%-" then
      return nil, ("bundle has no option %s; it takes --targets, --file and -o"):format(word)
    elseif request.script then
      return nil, ("bundle takes one script; put its arguments, such as %s, after --"):format(word)
    else
      request.script = word
    end
    at = at + 1
  end
  for k = at + 1, #words do
    table.insert(request.arguments, words[k])
  end
  if not request.script or not request.dir == not request.file then
    return nil, "bundle needs a script and a folder (-o) or else a file, as in: \z
      gpuprim bundle game.lua --file kernels.gpb"
  end
  return request
end

---The script's `os.exit` ends only the script, and its output does not run into the status line.
---@param run function
local function run_as_guest(run)
  local exited = {}
  rawset(os, "exit", function(status)
    local is_success = status == nil or status == true or status == 0
    error(is_success and exited or "the script exited with a failure", 0)
  end)
  rawset(_G, "print", progress.around(print))
  rawset(io, "write", progress.around(io.write))
  local finished, failure = pcall(run)
  if not finished and failure ~= exited then
    error(failure, 0)
  end
end

---@param kernels gpuprim.Kernel[]
---@return string
local function tally(kernels)
  local targets, counts, rows = {}, {}, {}
  for _, kernel in ipairs(kernels) do
    targets[#targets + 1] = not counts[kernel.target] and kernel.target or nil
    counts[kernel.target] = (counts[kernel.target] or 0) + 1
  end
  for k, target in ipairs(targets) do
    rows[k] = { target, text.count(counts[target], "kernel") }
  end
  return text.table(rows)
end

---@param kernels gpuprim.Kernel[]
---@return boolean
local function has_module(kernels)
  for _, kernel in ipairs(kernels) do
    if kernel.source:find("#include <gpuprim/module.cuh>", 1, true) then
      return true
    end
  end
  return false
end

---@param words string[]
---@return integer? status
---@return string? misuse
function bundle.run(words)
  local request, misuse = read_words(words)
  if not request then
    return nil, misuse
  end
  local run, targets = load_script(request.script, request.arguments), {}
  for target in (request.targets or ""):gmatch "[^,%s]+" do
    table.insert(targets, target)
  end

  local start, done = os.time(), 0
  progress.show("Running " .. request.script)
  local finished, result = pcall(gp.precompile, function() run_as_guest(run) end, {
    targets = request.targets and targets,
    dir = request.dir,
    file = request.file,
    progress = function(kernel)
      done = done + 1
      progress.show(("Compiled %s in %d s; the last was %s for %s"):format(
        text.count(done, "kernel"), os.time() - start, kernel.name, kernel.target))
    end,
  })
  progress.clear()
  if not finished then
    error(result, 0)
  elseif #result == 0 then
    error(request.script .. " made no call that needs a kernel, so there is nothing to bundle", 0)
  end
  if has_module(result) and gp.device().kind == "cpu" then
    print "With no GPU, the script's own kernels did not run: disregard its results."
  end
  local path = request.dir or request.file
  print(("Wrote %s to %s\n%s"):format(text.count(#result, "kernel"), path, tally(result)))
  print(("Use them with  gp.configure { bundles = { %q }, compile = false }"):format(path))
  return 0
end

return bundle
