-- The gpuprim command.
local cli = {}

local USAGE = [[
Usage: gpuprim                        a Lua prompt, with gp loaded
       gpuprim run SCRIPT [ARG]...    run a script, with gp loaded
       gpuprim help [NAME]            list the functions, or describe one
       gpuprim doctor                 say what was found and what is missing,
                                      then check each device
       gpuprim cache [clear]          show or empty the cache of kernels
       gpuprim bundle SCRIPT (--file FILE | -o DIR) [--targets LIST] [-- ARG...]
                                      run a script, and write the kernels that
                                      its calls could need. LIST is like
                                      sm_80,cpu-windows; by default, this device
       gpuprim --version | --help

GPUPRIM_DEVICE picks the device: cpu, cuda, cuda:1 and so on.
GPUPRIM_CACHE_DIR moves the cache.]]

---Each gives the exit status, or nil and how it was misused.
---@type table<string, fun(words: string[]): integer?, string?>
local commands = {}

for _, name in ipairs { "bundle", "cache", "doctor" } do
  commands[name] = function(words) return require("gpuprim.cli." .. name).run(words) end
end

function commands.run(words)
  if not words[1] then
    return nil, "run needs a script"
  end
  require "gpuprim.cli.script"(table.remove(words, 1), words)()
  require("gpuprim").sync() -- an async error in its last calls would pass unseen
  return 0
end

function commands.help(words)
  local page, is_unknown = require "gpuprim.cli.help"(words[1])
  local stream = is_unknown and io.stderr or io.stdout
  stream:write(page, "\n")
  return is_unknown and 1 or 0
end

---@param words string[]
---@return boolean
local function asks_for_usage(words)
  for k, word in ipairs(words) do
    if word == "--" or words[1] == "run" and k > 2 then
      return false
    elseif word == "--help" or word == "-h" then
      return true
    end
  end
  return false
end

---@param words string[]
---@param interpreter string
---@return integer? status
---@return string? misuse
local function dispatch(words, interpreter)
  if asks_for_usage(words) then
    print(USAGE)
    return 0
  end
  local gp, name = require "gpuprim", table.remove(words, 1)
  if not name then
    return require("gpuprim.cli.prompt").run(interpreter)
  elseif name == "--version" then
    print("gpuprim " .. gp._VERSION)
    return 0
  elseif commands[name] then
    return commands[name](words)
  end
  local names = { "run", "help", "doctor", "cache", "bundle", "--version", "--help" }
  local meant = name:find "%.lua$" and "run " .. name
    or require("gpuprim.internal").nearest(name, names)
  return nil, ("there is no command '%s'; %s"):format(name, meant
    and ("did you mean '%s'?"):format(meant) or "the commands are " .. table.concat(names, ", "))
end

---@param arguments string[] as the interpreter gives them, itself at the lowest index
---@return integer status 1 for a failure, 2 for a misuse
function cli.main(arguments)
  local words, first = {}, 0
  for k, word in ipairs(arguments) do
    words[k] = word
  end
  while arguments[first - 1] do
    first = first - 1
  end
  local finished, status, misuse = pcall(dispatch, words, arguments[first])
  if not finished then
    io.stderr:write("gpuprim: ", tostring(status), "\n")
    return 1
  elseif not status then
    io.stderr:write("gpuprim: ", misuse, "\nSee gpuprim --help.\n")
  end
  return status or 2
end

return cli
