-- What the translator knows of a Lua value: the kinds that it may be of, and the C++ that gives it.
-- A value of one kind has a plain C++ type; any other is a lua::Value. Values never change.
local values = {}

---@class gpuprim.translate.Value
---@field kinds integer a set of those below
---@field code string with no effects; `$3` stands for a variable
---@field constant? number|string
---@field least? number with `most`, bounds on an integer
---@field most? number
---@field object? integer where a TABLE is in the heap
---@field fixed? table what a FIXED is
---@field whole? gpuprim.translate.Value what it was before a test narrowed its kinds
---@field merged_at? table the label at which paths set its variable
---@field called? string what messages call it, such as "global 'limit'"

-- These are lua::Kind's bits. A TABLE is an item or was made by the function. Whatever else has no
-- place on the device is FIXED: functions, buffers and captured tables.
local NIL, FALSE, TRUE, INTEGER, FLOAT, STRING, TABLE, FIXED = 1, 2, 4, 8, 16, 32, 64, 128
local BOOLEAN, NUMBER = FALSE | TRUE, INTEGER | FLOAT
values.NIL, values.FALSE, values.TRUE, values.BOOLEAN = NIL, FALSE, TRUE, BOOLEAN
values.INTEGER, values.FLOAT, values.NUMBER = INTEGER, FLOAT, NUMBER
values.STRING, values.TABLE, values.FIXED = STRING, TABLE, FIXED
values.FALSY, values.TRUTHY = NIL | FALSE, 255 & ~(NIL | FALSE)

local TAGS = { "nil", "no", "yes", "integer", "real", "string", "table", "other" }
local NAMES = { "nil", "boolean", "boolean", "number", "number", "string", "table", "function" }

local function listed(kinds, words)
  local list = {}
  for k, word in ipairs(words) do
    if kinds >> k - 1 & 1 == 1 and list[#list] ~= word then
      list[#list + 1] = word
    end
  end
  return list
end

---Such as "nil or boolean".
function values.name_of(kinds) return table.concat(listed(kinds, NAMES), " or ") end

local function tags_of(kinds) return "lua::" .. table.concat(listed(kinds, TAGS), " | lua::") end

function values.type_of(kinds)
  return kinds == INTEGER and "i64" or kinds == FLOAT and "f64" or kinds & ~BOOLEAN == 0 and "bool"
    or "lua::Value"
end

---The code of a value whose kind says all that the device needs to know; else nil.
---@return string?
function values.implied_code(kinds)
  if kinds == NIL or kinds == TABLE or kinds == FIXED then
    return ("lua::Value(%s)"):format(tags_of(kinds))
  end
  return kinds == TRUE and "true" or kinds == FALSE and "false" or nil
end

local function implied(kinds) return { kinds = kinds, code = values.implied_code(kinds) } end

---Fills in `changes` with the other fields of `value`, which may be any table.
---@return any
function values.with(value, changes)
  for key, field in pairs(value) do
    if changes[key] == nil then
      changes[key] = field
    end
  end
  return changes
end

function values.table(object) return values.with(implied(TABLE), { object = object }) end
function values.fixed(fixed) return values.with(implied(FIXED), { fixed = fixed }) end

---Bounds are kept only where floats hold them exactly.
function values.bounded(value, least, most)
  if least and least >= -2 ^ 52 and most <= 2 ^ 52 then
    value.least, value.most = least + 0.0, most + 0.0
  end
  return value
end

function values.is_within(value, least, most)
  return value.least ~= nil and value.least >= least and value.most <= most
end

local function float_code(number)
  if number ~= number or math.abs(number) == math.huge then
    return number ~= number and "f64(NAN)" or number > 0 and "f64(INFINITY)" or "f64(-INFINITY)"
  end
  local text = ("%.15g"):format(number)
  text = tonumber(text) == number and text or ("%.17g"):format(number)
  text = text:gsub("[^%de+-]+", ".") -- whatever the locale's point is
  return text:find "[.e]" and text or text .. ".0"
end

---@param constant nil|boolean|number
---@return gpuprim.translate.Value
function values.constant(constant)
  if math.type(constant) == "integer" then
    local code = constant == math.mininteger and "i64(1ULL << 63)" or tostring(constant)
    return values.bounded({ kinds = INTEGER, code = code, constant = constant }, constant, constant)
  elseif math.type(constant) == "float" then
    return { kinds = FLOAT, code = float_code(constant), constant = constant }
  end
  return implied(constant == nil and NIL or constant and TRUE or FALSE)
end

---The same value, on a path where it is known to be of one of `kinds`.
---@return gpuprim.translate.Value
function values.narrow(value, kinds)
  kinds = kinds & value.kinds
  if kinds == value.kinds then
    return value
  end
  local whole = value.whole or value
  local members = { i64 = ".integer", f64 = ".real", bool = ".is(lua::yes)" }
  local member = values.type_of(whole.kinds) == "lua::Value" and members[values.type_of(kinds)]
  return {
    kinds = kinds,
    code = values.implied_code(kinds) or whole.code .. (member or ""),
    whole = whole,
    object = kinds & TABLE ~= 0 and value.object or nil,
    fixed = kinds & FIXED ~= 0 and value.fixed or nil,
    called = value.called,
  }
end

---The condition under which a value is of one of `kinds`.
---@return string|boolean
function values.is(value, kinds)
  local possible = value.kinds & kinds
  if possible == 0 or possible == value.kinds then
    return possible ~= 0
  elseif value.kinds == BOOLEAN then
    return (possible == TRUE and "" or "!") .. value.code
  end
  local others = value.kinds & ~kinds
  local is_shorter = #listed(others, TAGS) < #listed(possible, TAGS)
  return ("%s%s.is(%s)"):format(is_shorter and "!" or "", value.code,
    tags_of(is_shorter and others or possible))
end

---Its code, in the C++ type of a variable that holds `kinds`.
function values.code_as(value, kinds)
  local type = values.type_of(kinds)
  return type == values.type_of(value.kinds) and value.code or ("%s(%s)"):format(type, value.code)
end

---The code of a number, as an f64.
function values.float(value)
  if value.constant then
    return float_code(value.constant * 1.0)
  end
  return value.kinds == NUMBER and value.code .. ".to_float()" or values.code_as(value, FLOAT)
end

return values
