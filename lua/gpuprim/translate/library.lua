-- The functions of Lua's standard library that can be translated. Each takes the machine and a list
-- of arguments, and gives its results.
local arithmetic = require "gpuprim.translate.arithmetic"
local tables = require "gpuprim.translate.tables"
local values = require "gpuprim.translate.values"

local INTEGER, FLOAT, NUMBER = values.INTEGER, values.FLOAT, values.NUMBER

local function any(machine, arguments, k)
  return arguments[k]
    or machine:raise(("bad argument #%d to '%s' (value expected)"):format(k, arguments.name))
end

local function number(machine, arguments, k)
  return arithmetic.number(machine, values.with(any(machine, arguments, k), { called = false }),
    ("bad argument #%d to '%s' (number expected, got %%s)"):format(k, arguments.name))
end

local function float(machine, arguments, k) return values.float(number(machine, arguments, k)) end

local function optional_float(machine, arguments, k)
  local kinds = arguments[k] and arguments[k].kinds or values.NIL
  if kinds ~= values.NIL and kinds & values.NIL ~= 0 then
    machine:refuse("an argument of '%s' that is nil on some paths only cannot be translated",
      arguments.name)
  end
  return kinds ~= values.NIL and float(machine, arguments, k) or nil
end

local function on_float(pattern)
  return function(machine, arguments)
    return machine:define(FLOAT, pattern, float(machine, arguments, 1))
  end
end

local function rounded(machine, name, x)
  local whole = x.constant and (name == "truncate" and math.modf or math[name])(x.constant)
  return whole and values.constant(whole) or x.kinds == INTEGER and x
    or machine:define(NUMBER, "lua::%s(%s)", name, x.code)
end

local function choice(machine, condition, yes, no)
  if type(condition) == "boolean" then
    return condition and yes or no
  end
  local kinds = yes.kinds | no.kinds
  return machine:define(kinds, "%s ? %s : %s", condition, values.code_as(yes, kinds),
    values.code_as(no, kinds))
end

local function extreme(is_max)
  return function(machine, arguments)
    local best = any(machine, arguments, 1)
    for k = 2, #arguments do
      local other = arguments[k]
      local lower, higher = is_max and best or other, is_max and other or best
      local wins = arithmetic.compare(machine, "<", lower, higher)
      local a, b = values.narrow(best, NUMBER), values.narrow(other, NUMBER)
      best = choice(machine, wins, b, a)
      if type(wins) == "string" and best.kinds == INTEGER then
        local pick = is_max and math.max or math.min
        values.bounded(best, pick(a.least or -math.huge, b.least or -math.huge),
          pick(a.most or math.huge, b.most or math.huge))
      end
    end
    return best
  end
end

-- The name that goes with the value's kind, of `names`, or nil.
local function named_by_kind(machine, value, names)
  local result
  for _, entry in ipairs(names) do
    if value.kinds & entry[1] ~= 0 then
      local name = machine:constant(entry[2])
      result = result and choice(machine, values.is(value, entry[1]), name, result) or name
    end
  end
  return result
end

local math_functions = { max = extreme(true), min = extreme(false),
  deg = on_float "%s * (180 / M_PI)", rad = on_float "%s * (M_PI / 180)" }
for name in ("sqrt exp log10 sin cos tan asin acos sinh cosh tanh"):gmatch "%S+" do
  math_functions[name] = on_float(("lua::float_%s(%%s)"):format(name))
end

function math_functions.abs(machine, arguments)
  return arithmetic.unary(machine, "abs", number(machine, arguments, 1))
end

function math_functions.floor(machine, arguments)
  return rounded(machine, "floor", number(machine, arguments, 1))
end

function math_functions.ceil(machine, arguments)
  return rounded(machine, "ceil", number(machine, arguments, 1))
end

function math_functions.modf(machine, arguments)
  local x = number(machine, arguments, 1)
  return rounded(machine, "truncate", x),
    machine:define(FLOAT, "lua::fraction(%s)", values.float(x))
end

function math_functions.fmod(machine, arguments)
  local a, b = number(machine, arguments, 1), number(machine, arguments, 2)
  arithmetic.check_divisor(machine, a, b, "bad argument #2 to 'fmod' (zero)")
  return arithmetic.either(machine, "fmod", "lua::float_fmod(%s, %s)", a, b)
end

function math_functions.pow(machine, arguments)
  return machine:define(FLOAT, "lua::power(%s, %s)", float(machine, arguments, 1),
    float(machine, arguments, 2))
end

function math_functions.atan(machine, arguments)
  return machine:define(FLOAT, "lua::float_atan2(%s, %s)", float(machine, arguments, 1),
    optional_float(machine, arguments, 2) or "1.0")
end

function math_functions.log(machine, arguments)
  local x, base = float(machine, arguments, 1), optional_float(machine, arguments, 2)
  return machine:define(FLOAT, base and "lua::logarithm(%s, %s)" or "lua::float_log(%s)", x, base)
end

function math_functions.ult(machine, arguments)
  local a = arithmetic.integer(machine, number(machine, arguments, 1))
  local b = arithmetic.integer(machine, number(machine, arguments, 2))
  return machine:define(values.BOOLEAN, "u64(%s) < u64(%s)", a.code, b.code)
end

function math_functions.tointeger(machine, arguments)
  local x = any(machine, arguments, 1)
  arithmetic.refuse_exotic(machine, x, "math.tointeger of")
  if x.kinds == INTEGER or x.kinds & NUMBER == 0 then
    return x.kinds == INTEGER and x or values.constant(nil)
  end
  return machine:define(values.NIL | INTEGER, "lua::integer_or_nil(%s)", x.code)
end

function math_functions.type(machine, arguments)
  return named_by_kind(machine, any(machine, arguments, 1),
    { { ~NUMBER }, { INTEGER, "integer" }, { FLOAT, "float" } })
end

local base_functions = {}

local FIXED_TYPES = { buffer = "userdata", userdata = "userdata", thread = "thread",
  ["captured table"] = "table", ["function"] = "function", ["C function"] = "function" }

function base_functions.type(machine, arguments)
  local value = any(machine, arguments, 1)
  local fixed_type = value.fixed and (FIXED_TYPES[value.fixed.kind]
    or arithmetic.refuse_exotic(machine, value, "the type of"))
  return named_by_kind(machine, value, { { values.NIL, "nil" }, { values.BOOLEAN, "boolean" },
    { NUMBER, "number" }, { values.STRING, "string" }, { values.TABLE, "table" },
    { values.FIXED, fixed_type } })
end

-- The bytes that Machine:raise gives a meaning to are left out.
local function message_of(value, otherwise)
  return value and value.constant and (tostring(value.constant):gsub("%c", " ")) or otherwise
end

function base_functions.error(machine, arguments)
  machine:raise(message_of(arguments[1], "the function raised an error"))
end

function base_functions.assert(machine, arguments)
  local condition = any(machine, arguments, 1)
  machine:raise_unless(values.is(condition, values.TRUTHY),
    message_of(arguments[2], "assertion failed!"))
  return values.narrow(condition, values.TRUTHY), table.unpack(arguments, 2)
end

local IPAIRS = values.fixed { kind = "C function", is_ipairs = true }

function base_functions.ipairs(machine, arguments)
  return IPAIRS, any(machine, arguments, 1), values.constant(0)
end

local table_functions = {}

local MOST_UNPACKED = 1024 -- the longest that an array field can be

function table_functions.unpack(machine, arguments)
  local list, entries = any(machine, arguments, 1), {}
  local count = tables.length(machine, list).constant
  if not count or #arguments > 1 then
    machine:refuse "table.unpack of a buffer, or of a part of a table, cannot be translated"
  elseif count > MOST_UNPACKED then
    machine:refuse("table.unpack of more than %d entries cannot be translated; use a buffer",
      MOST_UNPACKED)
  end
  for k = 1, count do
    entries[k] = tables.index(machine, list, values.constant(k))
  end
  return table.unpack(entries)
end

---By the function itself, so that it does not matter what a script calls it. `math`, `table` and
---`_G` here are fresh copies from plugin/bind/scripts.c, in which no script has replaced anything.
---@type table<function, { name: string, translate: function }>
local library = {}
local shelves = { [math] = math_functions, [_G] = base_functions, [table] = table_functions }
for shelf, functions in pairs(shelves) do
  for name, translate in pairs(functions) do
    local original = rawget(shelf, name)
    if original then
      library[original] = { name = name, translate = translate }
    end
  end
end
return library
