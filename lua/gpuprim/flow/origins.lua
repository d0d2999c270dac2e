-- Refuses the tables and buffers that a flow could not write back without losing something.
local errors = require "gpuprim.errors"
local internal = require "gpuprim.internal"

local origins = {}

---@param item_type gpuprim.Type a struct
---@return table<string, table|boolean> fields for each that holds structs, theirs; else true
local function fields_of(item_type)
  local fields = {}
  for _, field in ipairs(item_type.fields) do
    local field_type = field[2] --[[@as gpuprim.Type]]
    local inner = field_type.fields and fields_of(field_type)
    fields[field[1]] = inner and { fields = inner, is_array = field[3] ~= nil } or true
  end
  return fields
end

---@param items table
---@param fields table
---@return any key one that an item has and its struct lacks, or nil
---@return any position of that item
local function find_extra(items, fields)
  for position, item in ipairs(items) do
    for key, value in next, type(item) == "table" and item or {} do
      local field, extra = fields[key], key
      if type(field) == "table" then
        extra = find_extra(field.is_array and value or { value }, field.fields)
      end
      if field ~= true and extra ~= nil then
        return extra, position
      end
    end
  end
  return nil
end

---A table's items are replaced whole, since a task may have reordered them.
---@param item gpuprim.flow.Data that a task is about to write for the first time
function origins.check_replaceable(item)
  local origin, item_type = item.origin, item.type --[[@as gpuprim.Type]]
  if type(origin) == "table" and item_type.fields then
    local key, position = find_extra(origin, fields_of(item_type))
    if position then
      errors.refuse("writing back would lose the field %s of the table's item %d, which %s lacks; "
        .. "add it to the struct, or keep it in another table", errors.quote(tostring(key)),
        position, item_type.name)
    end
  end
end

---@param imported gpuprim.flow.Data[]
---@return { start: number, item: gpuprim.flow.Data }[] by address
local function list_buffers(imported)
  local buffers = {}
  for _, item in ipairs(imported) do
    if type(item.origin) ~= "table" and item.length > 0 then
      local is_alive, start = pcall(internal.address, item.origin)
      buffers[#buffers + 1] = is_alive and { start = start, item = item } or nil
    end
  end
  table.sort(buffers, function(a, b) return a.start < b.start end)
  return buffers
end

---Data that overlaps does not see the other's changes, so it may only be read.
---@param imported gpuprim.flow.Data[]
function origins.check_apart(imported)
  local reach_on = {} -- for each device, where the buffers so far end, and the written ones
  for _, buffer in ipairs(list_buffers(imported)) do
    local item = buffer.item
    local device, stop = item.copies[1].device, buffer.start + item.length * item.type.size
    local reach = reach_on[device] or { all = 0, written = 0 }
    if buffer.start < (item.writer and reach.all or reach.written) then
      errors.refuse("two buffers that were given to flow:data overlap (one is %s[%d]), and a task "
        .. "wrote one of them; hand over the whole buffer once, and slice it in tasks",
        item.type.name, item.length)
    end
    reach.all = math.max(reach.all, stop)
    reach.written = item.writer and stop or reach.written
    reach_on[device] = reach
  end
end

return origins
