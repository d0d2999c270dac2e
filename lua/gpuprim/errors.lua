-- Errors of the calls that are written in Lua, worded as the C module words its own.
local internal = require "gpuprim.internal"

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

---Names from a file, as many as fit a message.
---@param names string[]
---@return string
function errors.list(names)
  local quoted = {}
  for k = 1, math.min(#names, 12) do
    quoted[k] = errors.quote(names[k])
  end
  return #names == 0 and "none" or table.concat(quoted, ", ")
    .. (#names > #quoted and ", ..." or "")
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

---@param path any
---@param extra any what follows the last argument
function errors.check_path(path, extra)
  if type(path) ~= "string" then
    errors.refuse("the path must be a string, not %s", errors.describe(path))
  elseif path:find("\0", 1, true) then
    errors.refuse "the path must not hold a zero byte"
  elseif extra ~= nil then
    errors.refuse("the last argument, %s, is one too many", errors.describe(extra))
  end
end

---Gives a copy of the options, which may be nil.
---@param options any
---@param names string[]
---@return table
function errors.check_options(options, names)
  if options ~= nil and type(options) ~= "table" then
    errors.refuse("the last argument must be a table of options, not %s", errors.describe(options))
  end
  local known, copy = {}, {}
  for _, name in ipairs(names) do
    known[name], copy[name] = true, (options or {})[name]
  end
  for key in pairs(options or {}) do
    local near = not known[key] and internal.nearest(key, names)
    if not known[key] then
      errors.refuse("unknown option %s; %s", errors.quote(tostring(key)),
        near and ("did you mean '%s'?"):format(near) or "the options are "
          .. table.concat(names, ", "))
    end
  end
  return copy
end

---Gives it as an integer; or as infinity, which is past any length.
---@param value any
---@param what string
---@param least integer
---@return integer
function errors.check_whole(value, what, least)
  if type(value) ~= "number" or value ~= math.floor(value) or value < least then
    errors.refuse("%s must be a whole number from %d up, not %s", what, least,
      type(value) == "number" and tostring(value) or errors.describe(value))
  end
  return math.floor(value)
end

return errors
