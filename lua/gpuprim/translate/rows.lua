-- A row, as in `m[i][j] = v`: a table that is picked out of another by a position that is not
-- constant. It is usually a copy, which cannot be written (see merge.lua). A function that writes
-- one is translated again, following rows: each is then a reference, a record of all the tables
-- that it may be and of the position that says which. Short loops are unrolled too, so that one can
-- make the rows.
local values = require "gpuprim.translate.values"

local rows = {}

rows.REFUSAL = "writing to a table that is chosen as the function runs cannot be translated, \z
  nor to one of those that it is chosen from; build a new table instead"

---A reference to `list[at]`; or nil if that would not do, as `list` is not all tables.
---@param list gpuprim.translate.Value[]
---@param at gpuprim.translate.Value an integer
---@param is_there string|true the condition under which it is in the list, and so not nil
---@return gpuprim.translate.Value?
function rows.reference(machine, list, at, is_there)
  ---@type gpuprim.translate.Record
  local record = { is_reference = true, keys = { "at" }, fields = { at = at } }
  for k, row in ipairs(list) do
    if row.kinds ~= values.TABLE or rows.of(machine, row) then
      return nil
    end
    record.keys[k + 1], record.fields[k] = k, row
  end
  local object = machine:next_serial()
  machine.state.heap[object], machine.references[object] = record, record
  if is_there == true then
    return values.table(object)
  end
  local code = ("lua::Value(%s ? lua::table : lua::nil)"):format(is_there)
  return values.with(machine:define(values.TABLE | values.NIL, "%s", code), { object = object })
end

---The tables that a reference may be, and the position among them; nothing for any other table.
---@return gpuprim.translate.Value[]?
---@return gpuprim.translate.Value
function rows.of(machine, value)
  -- Where paths meet, the heap loses one that is in no register, though it may still be in use.
  local record = machine.state.heap[value.object] or machine.references[value.object]
  local list = {}
  for k, row in ipairs(record.is_reference and record.fields or list) do
    list[k] = values.narrow(row, values.TABLE)
  end
  local at = list[1] and { kinds = values.INTEGER, code = record.fields.at.code }
  return at and list, at and values.bounded(at, 1, #list)
end

return rows
