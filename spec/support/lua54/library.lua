-- Lua 5.4's operators and functions that LuaJIT lacks. An integer is a whole number, or from 2^53
-- on an int64_t, as gpuprim gives them.
local bit = require "bit"
local ffi = require "ffi"

local int64, uint64 = ffi.typeof "int64_t", ffi.typeof "uint64_t"
local EXACT = 2 ^ 53

local function narrow(integer)
  integer = int64(integer)
  return -EXACT < integer and integer < EXACT and tonumber(integer) or integer
end

local function is_boxed(value)
  return type(value) == "cdata" and (ffi.istype(int64, value) or ffi.istype(uint64, value))
end

local function to_integer(value)
  local fits = type(value) == "number" and -2 ^ 63 <= value and value < 2 ^ 63
  return (fits and value % 1 == 0 or is_boxed(value)) and narrow(value) or nil
end

local function bitwise(operation)
  return function(a, b) return narrow(operation(int64(a), int64(b))) end
end

local function extreme(is_better)
  local function best(first, second, ...)
    if second == nil then
      return first
    end
    return best(is_better(second, first) and second or first, ...)
  end
  return best
end

local function next_item(items, position)
  local item = items[position + 1]
  return item ~= nil and position + 1 or nil, item
end

local library = {
  ["&"] = bitwise(bit.band),
  ["|"] = bitwise(bit.bor),
  ["~"] = bitwise(bit.bxor),
  ["<<"] = function(a, b) return b < 64 and narrow(bit.lshift(int64(a), b)) or 0 end,
  [">>"] = function(a, b) return b < 64 and narrow(bit.rshift(int64(a), b)) or 0 end,
  ipairs = function(items) return next_item, items, 0 end,
  rawlen = function(value) return #value end,
  table = {
    unpack = rawget(_G, "unpack"),
    pack = function(...) return { n = select("#", ...), ... } end,
  },
  math = {
    mininteger = bit.lshift(int64(1), 63),
    maxinteger = bit.rshift(int64(-1), 1),
    min = extreme(function(a, b) return a < b end),
    max = extreme(function(a, b) return a > b end),
    tointeger = to_integer,
    ult = function(a, b) return uint64(int64(a)) < uint64(int64(b)) end,
    type = function(value)
      return to_integer(value) and "integer" or type(value) == "number" and "float" or nil
    end,
  },
  string = {},
}

local function is_word(value)
  return type(value) == "number" and value % 1 == 0 and math.abs(value) < 2 ^ 32
end

-- The product of two 32-bit words needs all 64 bits.
library["*"] = function(a, b)
  local product = a * b
  return is_word(a) and is_word(b) and math.abs(product) >= EXACT and int64(a) * b or product
end

-- The FFI's division cuts toward zero, where Lua's rounds down.
library["%"] = function(a, b)
  local rest = a % b
  if type(rest) ~= "cdata" then
    return rest
  end
  return narrow(rest ~= 0 and (rest < 0) ~= (b < 0) and rest + b or rest)
end

library["//"] = function(a, b)
  if type(a) == "number" and type(b) == "number" then
    return math.floor(a / b)
  end
  return narrow((a - library["%"](a, b)) / b)
end

-- Gives what the block returned, packed, or nothing if it ran to its end.
library["<close>"] = function(value, block)
  local finished, results = pcall(function() return library.table.pack(block()) end)
  if value then
    (getmetatable(value).__close or value.close)(value)
  end
  if not finished then
    error(results, 0)
  end
  return results[1] ~= library and results or nil
end

-- Only userdata have finalizers, so the table's own copy of the metatable holds one.
function library.setmetatable(object, metatable)
  if not (metatable and metatable.__gc) then
    return setmetatable(object, metatable)
  end
  local copy = { proxy = rawget(_G, "newproxy")(true) }
  getmetatable(copy.proxy).__gc = function() metatable.__gc(object) end
  for key, value in pairs(metatable) do
    copy[key] = value
  end
  return setmetatable(object, copy)
end

-- There is one mode.
function library.collectgarbage(option, pause, multiplier)
  if option ~= "incremental" and option ~= "generational" then
    return collectgarbage(option, pause)
  end
  collectgarbage("setpause", pause or 200)
  collectgarbage("setstepmul", multiplier or 200)
  return "incremental"
end

local FLOATS = { f = "float[1]", d = "double[1]", n = "double[1]" }
local SIZES = { b = 1, h = 2, i = 4, l = 8, j = 8, f = 4, d = 8, n = 8, x = 1 }

-- Gives each option's letter and size, and a function that puts its bytes in the machine's order.
local function options_of(format)
  local reorder = tostring
  return coroutine.wrap(function()
    for letter, digits in format:gmatch "(%S)(%d*)" do
      if letter:find "[<>=]" then
        reorder = letter == ">" and string.reverse or tostring
      else
        coroutine.yield(letter, tonumber(digits) or assert(SIZES[letter:lower()], letter), reorder)
      end
    end
  end)
end

function library.string.pack(format, ...)
  local values, parts, used = { ... }, {}, 0
  for letter, size, reorder in options_of(format) do
    used = used + (letter == "x" and 0 or 1)
    local value = letter == "x" and 0 or values[used]
    parts[#parts + 1] = letter == "c" and value .. ("\0"):rep(size - #value)
      or reorder(ffi.string(ffi.new(FLOATS[letter] or "int64_t[1]", value), size))
  end
  return table.concat(parts)
end

local function decode(letter, bytes)
  local cell = ffi.new(FLOATS[letter] or "int64_t[1]")
  ffi.copy(cell, bytes, #bytes)
  if FLOATS[letter] then
    return cell[0]
  end
  local spare = letter:find "%l" and 64 - 8 * #bytes or 0
  return narrow(bit.arshift(bit.lshift(cell[0], spare), spare))
end

function library.string.unpack(format, text, at)
  local values = {}
  at = at or 1
  for letter, size, reorder in options_of(format) do
    local bytes = text:sub(at, at + size - 1)
    if letter ~= "x" then
      values[#values + 1] = letter == "c" and bytes or decode(letter, reorder(bytes))
    end
    at = at + size
  end
  values[#values + 1] = at
  return library.table.unpack(values)
end

return library
