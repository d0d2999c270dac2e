-- Assertions for big arrays and for gpuprim's errors. They need nothing of busted.
local expect = {}

local math_type = math.type

local function show(value)
  if math_type(value) == "float" then
    return ("%.17g (float)"):format(value)
  end
  return type(value) == "table" and not getmetatable(value) and ("a table of %d"):format(#value)
    or tostring(value)
end

local Near = { __tostring = function(near) return ("about %.17g"):format(near.value) end }

--- Stands in `expect.same` for any float within a relative `tolerance`, by default 1e-12.
function expect.near(value, tolerance)
  return value - value ~= 0 and value
    or setmetatable({ value = value, margin = (tolerance or 1e-12) * math.abs(value) }, Near)
end

local function same_scalar(expected, actual)
  if getmetatable(expected) == Near then
    return type(actual) == "number" and math.abs(actual - expected.value) <= expected.margin
  end
  if type(actual) == "cdata" then -- LuaJIT's uint64_t, which Lua 5.4 would have wrapped
    actual = math.tointeger(actual)
  end
  if expected ~= expected then
    return actual ~= actual
  end
  return math_type(expected) == math_type(actual) and expected == actual
    and (type(expected) ~= "number" or expected ~= 0 or 1 / expected == 1 / actual)
end

-- The path to the first difference, such as "[3][mass]", and the two values there; or nothing.
local function difference(expected, actual)
  if type(actual) == "userdata" and type(expected) == "table" then
    actual = actual:totable()
  end
  if type(expected) ~= "table" or type(actual) ~= "table" or #expected ~= #actual then
    if not same_scalar(expected, actual) then
      return "", expected, actual
    end
    return nil
  end
  for key, item in pairs(expected) do
    local other = actual[key]
    if item ~= other or item == 0 or math_type(item) ~= math_type(other) then
      local path, wanted, found = difference(item, other)
      if path then
        return ("[%s]%s"):format(key, path), wanted, found
      end
    end
  end
  for key, item in pairs(actual) do
    if expected[key] == nil then
      return ("[%s]"):format(key), nil, item
    end
  end
  return nil
end

--- `actual` equals `expected`, a Lua value or nested table. Buffers and views stand for their items
--- at any depth. 1 is not 1.0 and 0.0 is not -0.0, but any NaN matches any other.
function expect.same(expected, actual, context)
  local path, wanted, found = difference(expected, actual)
  if path then
    error(("%s%s: expected %s, got %s"):format(context or "value", path, show(wanted), show(found)),
      2)
  end
end

--- Two byte strings are equal; unlike `assert.equal`, this does not print megabytes if they differ.
function expect.bytes(expected, actual, context)
  if expected ~= actual then
    local at = 1
    while expected:byte(at) == actual:byte(at) do
      at = at + 1
    end
    error(("%s differ at byte %d of %d"):format(context or "bytes", at, #expected), 2)
  end
end

--- `text` holds each of the plain strings `...`.
function expect.contains(text, ...)
  for _, part in ipairs { ... } do
    if not text:find(part, 1, true) then
      error(("expected %q in:\n%s"):format(part, text), 2)
    end
  end
end

--- The KIND of a "gpuprim KIND error:" message, or nil for any other value.
function expect.kind_of(message)
  return type(message) == "string" and message:match "gpuprim (%a+) error:" or nil
end

--- `action` raises a gpuprim error of this kind that holds each of `...`. Returns the message.
--- `kind` may offer several, as "argument|compile".
function expect.error(kind, action, ...)
  local finished, message = pcall(action)
  if finished then
    error(("expected a gpuprim %s error, got none"):format(kind), 2)
  elseif not kind:find(expect.kind_of(message) or "?", 1, true) then
    error(("expected a gpuprim %s error, got: %s"):format(kind, tostring(message)), 2)
  end
  expect.contains(message, ...)
  return message
end

--- `action` queues work with an async error in it: the next wait raises that, and only once.
function expect.async_error(action, ...)
  local gp = require "gpuprim"
  local message = expect.error("argument", function()
    action()
    gp.sync()
  end, ...)
  gp.sync()
  return message
end

return expect
