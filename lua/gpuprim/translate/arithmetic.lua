-- Lua's operators on numbers, and its comparisons.
local values = require "gpuprim.translate.values"

local arithmetic = {}

local INTEGER, FLOAT, NUMBER = values.INTEGER, values.FLOAT, values.NUMBER

---Refuses what Lua might coerce, or have a metamethod for.
function arithmetic.refuse_exotic(machine, value, use)
  if value.fixed and value.fixed.construct then
    machine:refuse("%s cannot be translated", value.fixed.construct)
  elseif value.kinds & (values.STRING | values.FIXED) ~= 0 then
    local kind = value.fixed and value.fixed.kind or "string"
    machine:refuse("%s a %s%s cannot be translated", use, kind,
      value.called and " (" .. value.called .. ")" or "")
  end
end

---@param message? string what Lua raises for anything else, with "%s" for its type
---@return gpuprim.translate.Value
function arithmetic.number(machine, value, message)
  arithmetic.refuse_exotic(machine, value, "arithmetic on")
  return machine:expect(value, NUMBER, message or "attempt to perform arithmetic on a %s value")
end

---@param number gpuprim.translate.Value
---@return gpuprim.translate.Value
function arithmetic.integer(machine, number, message)
  message = message or "number has no integer representation"
  if number.kinds == INTEGER then
    return number
  elseif number.constant then
    return values.constant(math.tointeger(number.constant) or machine:raise(message))
  end
  machine:raise_unless(("lua::has_integer(%s)"):format(number.code), message)
  return machine:define(INTEGER, "lua::to_integer(%s)", number.code)
end

---Raises if `divisor` is the integer 0, unless `dividend` is a float.
function arithmetic.check_divisor(machine, dividend, divisor, message)
  local is_safe = divisor.constant and divisor.constant ~= 0
    or values.is_within(divisor, 1, math.huge)
  if is_safe or dividend.kinds == FLOAT or divisor.kinds == FLOAT then
    return
  elseif dividend.kinds | divisor.kinds == INTEGER then
    machine:raise_unless(not divisor.constant and divisor.code .. " != 0", message)
  else
    local condition = ("!lua::are_integers(%s, %s) || %s != 0"):format(dividend.code, divisor.code,
      values.narrow(divisor, INTEGER).code)
    machine:raise_unless(condition, message)
  end
end

---An operation that keeps integers whole: lua::`name` takes those and lua::Values.
---@param on_floats string a pattern
function arithmetic.either(machine, name, on_floats, a, b)
  if a.kinds == FLOAT or b.kinds == FLOAT then
    return machine:define(FLOAT, on_floats, values.float(a), values.float(b))
  end
  return machine:define(a.kinds | b.kinds, "lua::%s(%s, %s)", name, a.code, b.code)
end

-- Bounds on results spare checks of indexes and divisors.
local function at_corners(a, b, apply)
  if a.least and b.least then
    local w, x, y, z = apply(a.least, b.least), apply(a.least, b.most), apply(a.most, b.least),
      apply(a.most, b.most)
    return math.min(w, x, y, z), math.max(w, x, y, z)
  end
end

local function is_positive(value) return values.is_within(value, 1, math.huge) end
local function is_natural(value) return values.is_within(value, 0, math.huge) end

local function quotient_bounds(a, b, apply)
  if is_positive(b) then
    return at_corners(a, b, apply)
  end
end

local function rest_bounds(_, b)
  if is_positive(b) then
    return 0, b.most - 1
  end
end

local function mask_bounds(a, b)
  if is_natural(a) or is_natural(b) then
    return 0, is_natural(b) and b.most or a.most
  end
end

local function shift_bounds(a, b)
  if b.constant and b.constant > 0 then
    return 0, (is_natural(a) and math.tointeger(a.most) or -1) >> b.constant
  end
end

local OPERATORS = {
  ["+"] = { function(a, b) return a + b end, either = "add", floats = "%s + %s",
    bounds = at_corners },
  ["-"] = { function(a, b) return a - b end, either = "subtract", floats = "%s - %s",
    bounds = at_corners },
  ["*"] = { function(a, b) return a * b end, either = "multiply", floats = "%s * %s",
    bounds = at_corners },
  ["//"] = { function(a, b) return a // b end, either = "floor_divide", bounds = quotient_bounds,
    floats = "lua::float_floor_divide(%s, %s)", by_zero = "attempt to divide by zero" },
  ["%"] = { function(a, b) return a % b end, either = "modulo", bounds = rest_bounds,
    floats = "lua::float_modulo(%s, %s)", by_zero = "attempt to perform 'n%0'" },
  ["/"] = { function(a, b) return a / b end, floats = "%s / %s" },
  ["^"] = { function(a, b) return a ^ b end, floats = "lua::power(%s, %s)" },
  ["&"] = { function(a, b) return a & b end, bits = "%s & %s", bounds = mask_bounds },
  ["|"] = { function(a, b) return a | b end, bits = "%s | %s" },
  ["~"] = { function(a, b) return a ~ b end, bits = "%s ^ %s" },
  ["<<"] = { function(a, b) return a << b end, bits = "lua::shift_left(%s, %s)" },
  [">>"] = { function(a, b) return a >> b end, bits = "lua::shift_right(%s, %s)",
    bounds = shift_bounds },
}

---@return gpuprim.translate.Value
function arithmetic.binary(machine, symbol, a, b)
  local operator = OPERATORS[symbol]
  local apply = operator[1]
  local message = operator.bits and "attempt to perform bitwise operation on a %s value"
  a, b = arithmetic.number(machine, a, message), arithmetic.number(machine, b, message)
  if operator.bits then
    a, b = arithmetic.integer(machine, a), arithmetic.integer(machine, b)
  elseif operator.by_zero then
    arithmetic.check_divisor(machine, a, b, operator.by_zero)
  end
  if a.constant and b.constant then
    return values.constant(apply(a.constant, b.constant))
  end
  local result = operator.bits and machine:define(INTEGER, operator.bits, a.code, b.code)
    or operator.either and arithmetic.either(machine, operator.either, operator.floats, a, b)
    or machine:define(FLOAT, operator.floats, values.float(a), values.float(b))
  if result.kinds == INTEGER and operator.bounds then
    values.bounded(result, operator.bounds(a, b, apply))
  end
  return result
end

---lua::`name` of a number, which keeps its kind.
function arithmetic.unary(machine, name, x)
  return machine:define(x.kinds, "lua::%s%s(%s)", x.kinds == FLOAT and "float_" or "", name, x.code)
end

function arithmetic.negate(machine, x)
  x = arithmetic.number(machine, x)
  return x.constant and values.constant(-x.constant) or arithmetic.unary(machine, "negate", x)
end

local COMPARISONS = {
  ["=="] = { function(a, b) return a == b end, name = "equal" },
  ["<"] = { function(a, b) return a < b end, name = "less" },
  ["<="] = { function(a, b) return a <= b end, name = "less_equal" },
}

local function is_exact_as_float(value) return value.kinds == FLOAT or value.least ~= nil end

local function comparison(symbol, a, b)
  if a.constant and b.constant then
    return COMPARISONS[symbol][1](a.constant, b.constant)
  elseif a.kinds == b.kinds and values.type_of(a.kinds) ~= "lua::Value" then
    return ("%s %s %s"):format(a.code, symbol, b.code)
  elseif is_exact_as_float(a) and is_exact_as_float(b) then
    return ("%s %s %s"):format(values.float(a), symbol, values.float(b))
  end
  return ("lua::%s(%s, %s)"):format(COMPARISONS[symbol].name, a.code, b.code)
end

local function equality(machine, a, b)
  local common = a.kinds & b.kinds | (a.kinds & NUMBER ~= 0 and b.kinds & NUMBER or 0)
  if common & (values.TABLE | values.FIXED) ~= 0 then
    machine:refuse "comparing tables, buffers or functions with each other cannot be translated"
  elseif common == 0 then
    return false
  elseif values.implied_code(a.kinds) then
    return values.is(b, a.kinds)
  elseif values.implied_code(b.kinds) then
    return values.is(a, b.kinds)
  end
  return comparison("==", a, b)
end

---@param symbol "=="|"<"|"<="
---@return string|boolean condition
function arithmetic.compare(machine, symbol, a, b)
  if symbol == "==" then
    return equality(machine, a, b)
  end
  arithmetic.refuse_exotic(machine, a, "ordering")
  arithmetic.refuse_exotic(machine, b, "ordering")
  return comparison(symbol, machine:expect(a, NUMBER, "attempt to compare %s with number"),
    machine:expect(b, NUMBER, "attempt to compare number with %s"))
end

return arithmetic
