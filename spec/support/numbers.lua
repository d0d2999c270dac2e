-- The number types, modelled in plain Lua: their ranges, rounding, conversion and order.
local numbers = {}

numbers.integers = { "i8", "i16", "i32", "i64", "u8", "u16", "u32", "u64" }
numbers.floats = { "f16", "bf16", "f32", "f64" }
numbers.all = table.move(numbers.floats, 1, 4, 9, { table.unpack(numbers.integers) })

numbers.NAN = string.unpack("<d", "\0\0\0\0\0\0\xf8\x7f")
numbers.NEGATIVE_NAN = string.unpack("<d", "\0\0\0\0\0\0\xf8\xff")

local FLOAT_FORMATS = {
  f16 = { fraction_bits = 10, max_exponent = 15 },
  bf16 = { fraction_bits = 7, max_exponent = 127 },
  f32 = { fraction_bits = 23, max_exponent = 127 },
  f64 = { fraction_bits = 52, max_exponent = 1023 },
}

local BITS, SIGNED = {}, {}
for _, type in ipairs(numbers.all) do
  BITS[type], SIGNED[type] = tonumber(type:match "%d+"), type:sub(1, 1) == "i"
end

function numbers.is_float(type)
  return FLOAT_FORMATS[type] ~= nil
end

function numbers.bits(type)
  return BITS[type]
end

--- The least and greatest value of an integer type. The greatest `u64` is -1, as Lua sees it.
function numbers.limits(type)
  local greatest = -1 >> (64 - BITS[type])
  if SIGNED[type] then
    return ~(greatest >> 1), greatest >> 1
  end
  return 0, greatest
end

local WRAPPERS = {}
for _, type in ipairs(numbers.integers) do
  local mask, sign = -1 >> (64 - BITS[type]), SIGNED[type] and 1 << (BITS[type] - 1) or 0
  WRAPPERS[type] = function(value) return (value & mask ~ sign) - sign end
end

--- The low bits of an integer, as a value of an integer type.
function numbers.wrap(type, value)
  return WRAPPERS[type](value)
end

--- The same for one type, which is quicker over many values.
function numbers.wrapper(type)
  return WRAPPERS[type]
end

--- The value of a float type that is nearest to `value`; ties go to the even one.
function numbers.round(type, value)
  value = value * 1.0
  if type == "f64" or value == 0 or value - value ~= 0 then
    return value
  end
  local format, magnitude = FLOAT_FORMATS[type], math.abs(value)
  local exponent = (string.unpack("<i8", string.pack("<d", magnitude)) >> 52) - 1023
  local spacing = 2.0 ^ (math.max(exponent, 1 - format.max_exponent) - format.fraction_bits)
  local rounded = (magnitude / spacing + 2 ^ 52 - 2 ^ 52) * spacing
  if rounded >= 2.0 ^ (format.max_exponent + 1) then
    rounded = math.huge
  end
  return value < 0 and -rounded or rounded
end

--- What a float becomes in an integer type on a device: cut toward zero, saturated, NaN as 0.
function numbers.saturate(type, value)
  local least, greatest = numbers.limits(type)
  if value ~= value then
    return 0
  elseif value <= least then
    return least
  elseif value >= 2.0 ^ (BITS[type] - (SIGNED[type] and 1 or 0)) then
    return greatest
  elseif value >= 2 ^ 63 then
    return math.tointeger(value - 2 ^ 64)
  end
  return value < 0 and math.ceil(value) or math.floor(value)
end

local function less(a, b)
  return a < b
end

local function less_with_nan_last(a, b)
  return a < b or (b ~= b and a == a)
end

--- The "comes before" function of built-in comparisons.
function numbers.order(type)
  if type == "u64" then
    return math.ult
  end
  return numbers.is_float(type) and less_with_nan_last or less
end

--- Iterates over `types`, giving each with a busted tag: "" for those also listed as `...`, and
--- " #slow" for the rest. Every type costs a compile, so the default run takes only a few.
function numbers.sample(types, ...)
  local by_default = {}
  for _, type in ipairs { ... } do
    by_default[type] = true
  end
  return coroutine.wrap(function()
    for _, type in ipairs(types) do
      coroutine.yield(type, by_default[type] and "" or " #slow")
    end
  end)
end

return numbers
