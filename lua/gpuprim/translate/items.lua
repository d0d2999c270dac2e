-- Items as the values that Lua would see.
local values = require "gpuprim.translate.values"

local items = {}

---A table, as the translator keeps it. Records never change: a write makes another.
---@class gpuprim.translate.Record
---@field keys (string|integer)[] in a fixed order, so that the same function gives the same source
---@field fields table<string|integer, gpuprim.translate.Value>
---@field item_type? gpuprim.Type of an array field, whose indexes are checked
---@field origin? string the C++ array of numbers that it is, until it is written
---@field is_frozen? boolean see merge.lua
---@field is_reference? boolean see rows.lua

---The least and greatest that an integer type holds, as Lua sees them; nothing for other types.
---@return number?, number?
function items.bounds(type)
  local sign, bits = type.name:match "^([iu])(%d+)$"
  if not sign or type.fields then
    return nil
  elseif sign == "u" and bits ~= "64" then
    return 0, 2 ^ bits - 1
  end
  return -2 ^ (bits - 1), 2 ^ (bits - 1) - 1
end

---@return gpuprim.translate.Value
function items.new_table(machine, record)
  local object = machine:next_serial()
  machine.state.heap[object] = record
  return values.table(object)
end

local function load_number(machine, place, type, may_change)
  local least, most = items.bounds(type)
  local kinds = type.name == "bool" and values.BOOLEAN or least and values.INTEGER or values.FLOAT
  local code = kinds == values.BOOLEAN and ("lua::truth(%s)"):format(place)
    or values.type_of(kinds) == type.name and place
    or ("%s(%s)"):format(values.type_of(kinds), place)
  local value = may_change and machine:define(kinds, "%s", code) or { kinds = kinds, code = code }
  return values.bounded(value, least, most)
end

local function load_array(machine, place, type, count, may_change)
  local record = { keys = {}, fields = {}, item_type = type }
  record.origin = not may_change and not type.fields and place or nil
  for k = 1, count do
    record.keys[k] = k
    record.fields[k] = items.load(machine, ("%s[%d]"):format(place, k - 1), type, may_change)
  end
  return items.new_table(machine, record)
end

---The item at `place`, a C++ expression. If that `may_change`, it is read here and now.
---@return gpuprim.translate.Value
function items.load(machine, place, type, may_change)
  local fields = type.fields
  if not fields then
    return load_number(machine, place, type, may_change)
  end
  local record = { keys = {}, fields = {} }
  for k, field in ipairs(fields) do
    local name, field_type, count = table.unpack(field)
    local member = place .. "." .. name
    record.keys[k] = name
    record.fields[name] = count and load_array(machine, member, field_type, count, may_change)
      or items.load(machine, member, field_type, may_change)
  end
  return items.new_table(machine, record)
end

return items
