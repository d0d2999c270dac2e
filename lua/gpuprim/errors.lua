-- Errors of the calls that are written in Lua, worded as the C module words its own.
local errors = {}

---Raises an argument error, for `errors.run` to finish.
---@param format string
---@param ... any
function errors.refuse(format, ...)
  error("gpuprim argument error: call: " .. format:format(...), 0)
end

---Raises a state error, for `errors.run` to finish.
---@param format string
---@param ... any
function errors.forbid(format, ...)
  error("gpuprim state error: call: " .. format:format(...), 0)
end

---Text from a file, made short and harmless to a terminal.
---@param text string
---@return string
function errors.quote(text)
  local shown = text:sub(1, 60):gsub("[^ -~]", "?")
  return "'" .. shown .. (#text > 60 and "...'" or "'")
end

---Gives what `action` gives. A gpuprim error is raised again in the name of `call`, at the line of
---the script that called the caller.
---@generic T
---@param call string
---@param action fun(...): T
---@param ... any
---@return T
function errors.run(call, action, ...)
  local finished, result = pcall(action, ...)
  if finished then
    return result
  end
  local kind, problem = tostring(result):match "gpuprim (%a+) error: [^:]*: (.*)"
  if not kind then
    error(result, 0)
  end
  error(("gpuprim %s error: %s: %s"):format(kind, call, problem), 3)
end

---@param value any
---@return string
function errors.describe(value)
  local metatable = getmetatable(value)
  local name = type(metatable) == "table" and metatable.__name or type(value)
  return value == nil and "nil" or "a " .. name
end

---@param x any
function errors.check_readable(x)
  if errors.describe(x) ~= "a gpuprim buffer" then
    errors.refuse("expected a buffer or view, not %s; %s", errors.describe(x),
      type(x) == "table" and "make one with gp.buffer(type, table)" or "call methods with ':'")
  elseif getmetatable(x).kind_of(x) == "write-only view" then
    errors.refuse "this view can only be written (it has onwrite or discard in it)"
  end
end

return errors
