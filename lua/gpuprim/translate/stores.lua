-- Values as items: a function's result, or what it writes to a buffer.
local arithmetic = require "gpuprim.translate.arithmetic"
local items = require "gpuprim.translate.items"
local tables = require "gpuprim.translate.tables"
local values = require "gpuprim.translate.values"

local stores = {}

---How a number that does not fit is treated.
---@alias gpuprim.translate.Rule
---| "converted" # a result whose type the call names: integers wrap, and floats are cut
---| "strict" # any other result: integers wrap, but no fraction may be lost
---| "exact" # a write to a buffer, which raises as it does in Lua

local BOOLEAN, FLOAT, INTEGER, NUMBER = values.BOOLEAN, values.FLOAT, values.INTEGER, values.NUMBER

local function wrong(machine, rule, message)
  if rule == "exact" then
    machine:raise(message)
  end
  machine:refuse("%s", message)
end

local function expect(machine, value, kinds, type_name, rule, what)
  if value.fixed and kinds & values.FIXED == 0 then
    arithmetic.refuse_exotic(machine, value, "storing")
  end
  local message = ("%s is a %%s value, which %s cannot hold"):format(what, type_name)
  if value.kinds & kinds == 0 then
    wrong(machine, rule, message:format(values.name_of(value.kinds)))
  end
  return machine:expect(value, kinds, message)
end

local function fit_integer(machine, value, type, rule, what)
  local least, most = items.bounds(type)
  if rule == "strict" and value.kinds == FLOAT then
    machine:refuse("%s is a float, but is stored as %s: name the result type in the call, or use \z
      // or math.floor", what, type.name)
  elseif rule == "strict" then
    return arithmetic.integer(machine, value, ("%s is a float that %s cannot hold; name the \z
      result type in the call to have it cut"):format(what, type.name))
  elseif rule == "exact" and not values.is_within(value, least, most)
    and (value.kinds ~= INTEGER or type.size < 8) then
    machine:raise_unless(("lua::holds<%s>(%s)"):format(type.name, value.code),
      ("%s is a number that %s cannot hold"):format(what, type.name))
  end
  return value
end

local function number_code(machine, value, type, rule, what)
  if type.name == "bool" then
    return expect(machine, value, BOOLEAN, "bool", rule, what).code
  end
  local kinds = rule == "converted" and NUMBER | BOOLEAN or NUMBER
  value = expect(machine, value, kinds, type.name, rule, what)
  value = items.bounds(type) and fit_integer(machine, value, type, rule, what) or value
  local held_as = values.type_of(value.kinds)
  return held_as == type.name and value.code
    or ("lua::convert%s<%s>(%s)"):format(held_as == "lua::Value" and "_either" or "", type.name,
      value.code)
end

local function array_code(machine, value, type, count, rule, what)
  local list = expect(machine, value, values.TABLE | values.FIXED, "an array", rule, what)
  local length = tables.last_position(machine, (tables.container(machine, list))).constant
  if length ~= count then
    wrong(machine, rule, ("%s must be a list of %d %s"):format(what, count, type.name))
  end
  local parts = {}
  for k = 1, count do
    parts[k] = stores.code(machine, tables.index(machine, list, values.constant(k)), type, rule,
      ("%s[%d]"):format(what, k))
  end
  return "{" .. table.concat(parts, ", ") .. "}"
end

local function is_list(machine, value)
  return tables.last_position(machine, (tables.container(machine, value))).constant ~= 0
end

---The C++ that makes an item of `type`. Messages call the value `what`.
---@param rule gpuprim.translate.Rule
---@return string
function stores.code(machine, value, type, rule, what)
  local fields = type.fields
  if not fields then
    return number_code(machine, values.with(value, { called = false }), type, rule, what)
  end
  value = expect(machine, value, values.TABLE | values.FIXED, type.name, rule, what)
  if type.component and is_list(machine, value) then
    return array_code(machine, value, type.component, #fields, rule, what)
  end
  local parts = {}
  for k, field in ipairs(fields) do
    local name, field_type, count = table.unpack(field)
    local member, place = tables.index(machine, value, machine:constant(name)), what .. "." .. name
    parts[k] = count and array_code(machine, member, field_type, count, rule, place)
      or stores.code(machine, member, field_type, rule, place)
  end
  return "{" .. table.concat(parts, ", ") .. "}"
end

---`container[key] = value`
function stores.assign(machine, target, key, value)
  local container, fixed = tables.container(machine, target)
  if not fixed then
    return tables.assign(machine, container, key, value)
  elseif fixed.kind ~= "buffer" then
    machine:refuse("assigning to %s cannot be translated; keep what changes in a buffer",
      fixed.name == "_ENV" and ("the global '%s'"):format(key.constant) or "a captured table")
  elseif not machine.may_write then
    machine:refuse("writing to a buffer (%s) cannot be translated, except in each",
      container.called)
  end
  local place = tables.place_in_buffer(machine, container, key)
  local code = stores.code(machine, value, fixed.item_type, "exact", "the value")
  machine:emit { kind = "store", text = ("%s = %s"):format(place, code) }
  machine.variables[fixed.code].is_written = true
end

return stores
