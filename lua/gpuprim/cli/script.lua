-- Runs a user's script as the interpreter would.
local gp = require "gpuprim"

local unpack = table.unpack or rawget(_G, "unpack")

---@param path string
---@param arguments string[]
---@return function run
return function(path, arguments)
  local chunk, problem = loadfile(path)
  if not chunk then
    error(problem, 0)
  end
  return function()
    rawset(_G, "gp", gp)
    rawset(_G, "arg", { [-1] = arg[-1], [0] = path, unpack(arguments) })
    local finished, failure = xpcall(chunk, function(message)
      local trace = type(message) == "string" and debug.traceback(message, 2)
      return trace and (trace:match "^(.*)\n[^\n]*xpcall" or trace) or message
    end, unpack(arguments))
    if not finished then
      error(failure, 0)
    end
  end
end
