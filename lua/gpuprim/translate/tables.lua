-- Reading and writing what can be indexed: the function's own tables, captured ones, and buffers.
local arithmetic = require "gpuprim.translate.arithmetic"
local items = require "gpuprim.translate.items"
local outside = require "gpuprim.translate.outside"
local rows = require "gpuprim.translate.rows"
local values = require "gpuprim.translate.values"

local tables = {}

-- A table's entries are separate variables, so an index that is not constant tests for each.
local MOST_CHOICES = 64
local CHOICE_SLOT = -1

---Gives the value as one thing that can be indexed, and what it is if that is FIXED.
---@return gpuprim.translate.Value, table?
function tables.container(machine, value, message)
  local fixed = value.fixed
  if value.kinds & values.STRING ~= 0 or fixed and fixed.kind ~= "buffer"
    and fixed.kind ~= "captured table" then
    arithmetic.refuse_exotic(machine, value, "looking into")
  elseif fixed and value.object then
    machine:refuse "a choice, made as the function runs, between a table and a captured one \z
      cannot be translated"
  end
  return machine:expect(value, values.TABLE | values.FIXED,
    message or "attempt to index a %s value"), fixed
end

local function position_of(machine, key)
  if key.kinds & values.STRING ~= 0 then
    machine:refuse "a field's name that is chosen as the function runs cannot be translated"
  elseif key.kinds & (values.NUMBER | values.NIL) == 0 then
    machine:refuse("a key that is a %s cannot be translated", values.name_of(key.kinds))
  end
  local number = arithmetic.number(machine, key, "an index is a %s value")
  return arithmetic.integer(machine, number, "an index has no integer representation")
end

-- `count` is a number, or code. `condition` may stand for the usual test.
local function check_position(machine, position, count, container, condition)
  if math.type(count) and values.is_within(position, 1, count) then
    return
  end
  local never_holds = count == 0 or math.type(count) and position.constant
  condition = condition
    or not never_holds and ("u64(%s) - 1 < u64(%s)"):format(position.code, count)
  local message = "index \1 is out of range for %s; positions go from 1 to \2"
  machine:raise_unless(condition, message:format(container.called or "the table"), position.code,
    count)
end

local function element_at(position)
  return position.constant and values.constant(position.constant - 1).code
    or position.code .. " - 1"
end

---The C++ place of a buffer's item, once the position has been checked.
function tables.place_in_buffer(machine, container, key)
  local buffer = container.fixed
  if type(key.constant) == "string" then
    machine:refuse("'%s' of a buffer cannot be translated; index it, or take its length with #",
      key.constant)
  end
  local position = position_of(machine, key)
  -- Written so, `each` knows the item for its own, and checks and loads many at once.
  local is_own = position.code == machine.own_position
  check_position(machine, position, buffer.code .. ".size", container,
    is_own and buffer.code .. ".gp_has(i)")
  return buffer.code .. (is_own and "[i]" or (".data[%s]"):format(element_at(position)))
end

-- Of the record's integer keys; 1 and 0 if it has none.
local function extent(record)
  local first, last = math.maxinteger, math.mininteger
  for _, key in ipairs(record.keys) do
    if math.type(key) and record.fields[key].kinds ~= values.NIL then
      first, last = math.min(first, key), math.max(last, key)
    end
  end
  return first <= last and first or 1, first <= last and last or 0
end

-- Calls `action` for each key from `first` to `last`, on the path where `position` is that key.
local function for_each_choice(machine, position, first, last, action)
  first = math.max(first, math.tointeger(position.least or first))
  last = math.min(last, math.tointeger(position.most or last))
  if last + 0.0 - first >= MOST_CHOICES then
    machine:refuse("an index that is not constant cannot choose among more than %d entries of a \z
      table; use a buffer", MOST_CHOICES)
  end
  for key = first, last do
    machine:when(("%s == %s"):format(position.code, values.constant(key).code), function()
      action(key)
    end)
  end
end

local function choose(machine, position, first, last, entry)
  -- An entry may be a choice itself, which leaves the machine with another state.
  local function pick(key)
    local value = key and entry(key) or values.constant(nil)
    machine.state.slots[CHOICE_SLOT] = value
  end
  local least = values.is_within(position, first, last) and math.tointeger(position.least)
  pick(least)
  for_each_choice(machine, position, least and least + 1 or first, last, pick)
  local chosen = machine.state.slots[CHOICE_SLOT]
  machine.state.slots[CHOICE_SLOT] = nil
  return chosen
end

local function checked(machine, key, count, container)
  local position = position_of(machine, key)
  check_position(machine, position, count, container)
  return values.is_within(position, 1, count) and position
    or values.bounded({ kinds = values.INTEGER, code = position.code }, 1, count)
end

local function index_captured(machine, container, key)
  local function entry(name) return outside.field(machine, container.fixed, name) end
  if key.constant then
    return entry(key.kinds == values.STRING and key.constant or position_of(machine, key).constant)
  end
  local count = outside.length(machine, container.fixed)
  return choose(machine, checked(machine, key, count, container), 1, count, entry)
end

-- A reference to `list[which][key]`, if that is a table wherever it is not nil.
local function refer(machine, list, which, key)
  local heap, entries = machine.state.heap, {}
  if key.constant then
    local name = math.type(key.constant) and math.tointeger(key.constant) or key.constant
    for k, row in ipairs(list) do
      entries[k] = heap[row.object].fields[name] or values.constant(nil)
    end
    return rows.reference(machine, entries, which, true)
  end
  local first, last = extent(heap[list[1].object])
  if first > last or (last + 1.0 - first) * #list > MOST_CHOICES then
    return nil
  end
  for _, row in ipairs(list) do
    local record = heap[row.object]
    local its_first, its_last = extent(record)
    if its_first ~= first or its_last ~= last then
      return nil
    end
    for k = first, last do
      table.insert(entries, record.fields[k] or values.constant(nil))
    end
  end
  local position = heap[list[1].object].item_type and checked(machine, key, last, {})
    or position_of(machine, key)
  local offset, width = arithmetic.binary(machine, "-", position, values.constant(first)),
    last - first + 1
  local at = machine:define(values.INTEGER, "lua::add(%s, (%s - 1) * %d + 1)", offset.code,
    which.code, width)
  return rows.reference(machine, entries, at,
    values.is_within(position, first, last) or ("u64(%s) < %d"):format(offset.code, width))
end

local function index_table(machine, container, key)
  local list, which = rows.of(machine, container)
  local reference = machine.references and (list or not key.constant)
    and refer(machine, list or { container }, which or values.constant(1), key)
  if reference then
    return reference
  elseif list then
    return choose(machine, which, 1, #list,
      function(k) return index_table(machine, list[k], key) end)
  end
  local record = machine.state.heap[container.object]
  local function entry(name)
    return machine.state.heap[container.object].fields[name] or values.constant(nil)
  end
  if type(key.constant) == "string" then
    return values.with(entry(key.constant), { called = ("field '%s'"):format(key.constant) })
  end
  local first, last = extent(record)
  local position = record.item_type and checked(machine, key, last, container)
    or position_of(machine, key)
  if position.constant then
    return entry(position.constant)
  elseif record.origin then
    local place = ("%s[%s]"):format(record.origin, element_at(position))
    return items.load(machine, place, record.item_type, true)
  end
  return choose(machine, position, first, last, entry)
end

---@return gpuprim.translate.Value
function tables.index(machine, value, key)
  local container, fixed = tables.container(machine, value)
  if not fixed then
    return index_table(machine, container, key)
  elseif fixed.kind == "captured table" then
    return index_captured(machine, container, key)
  end
  local may_change = machine.may_write or not fixed.item_type.fields
  return items.load(machine, tables.place_in_buffer(machine, container, key), fixed.item_type,
    may_change)
end

local function put(machine, object, key, value)
  local record = machine.state.heap[object]
  local keys, fields = record.keys, values.with(record.fields, { [key] = value })
  if not record.fields[key] then
    keys = table.move(keys, 1, #keys, 1, { [#keys + 1] = key })
  end
  machine.state.heap[object] = { keys = keys, fields = fields, item_type = record.item_type }
end

---Writes to one of the function's own tables.
function tables.assign(machine, container, key, value)
  local list, which = rows.of(machine, container)
  local record = machine.state.heap[container.object]
  if list then
    return for_each_choice(machine, which, 1, #list,
      function(k) tables.assign(machine, list[k], key, value) end)
  elseif record.is_frozen then
    machine:refuse(rows.REFUSAL)
  elseif type(key.constant) == "string" then
    return put(machine, container.object, key.constant, value)
  end
  local position = position_of(machine, key)
  local may_grow = position.constant
    or position.least and position.most - position.least < MOST_CHOICES
  if record.item_type or not may_grow then
    local _, last = extent(record)
    if last <= 0 then
      machine:refuse "a table cannot grow by an amount that is known only as the function runs; \z
        give it all its entries first"
    end
    position = checked(machine, position, last, container)
  end
  if position.constant then
    return put(machine, container.object, position.constant, value)
  end
  for_each_choice(machine, position, math.mininteger, math.maxinteger, function(name)
    put(machine, container.object, name, value)
  end)
end

---The last position that may hold anything.
---@return gpuprim.translate.Value
function tables.last_position(machine, container)
  local fixed = container.fixed
  if fixed and fixed.kind == "buffer" then
    return values.bounded({ kinds = values.INTEGER, code = fixed.code .. ".size" }, 0, 2 ^ 48)
  end
  local last = fixed and outside.length(machine, fixed) or 0
  for _, row in ipairs(fixed and {} or rows.of(machine, container) or { container }) do
    last = math.max(last, (select(2, extent(machine.state.heap[row.object]))))
  end
  return values.constant(last)
end

-- It is a constant if all the rows agree.
local function length_of_row(machine, list, which)
  local lengths, are_equal = {}, true
  for k, row in ipairs(list) do
    lengths[k] = tables.length(machine, row)
    are_equal = are_equal and lengths[k].constant == lengths[1].constant
  end
  return are_equal and lengths[1]
    or choose(machine, which, 1, #list, function(k) return lengths[k] end)
end

---@return gpuprim.translate.Value
function tables.length(machine, value)
  local container, fixed = tables.container(machine, value, "attempt to get length of a %s value")
  if not fixed and rows.of(machine, container) then
    return length_of_row(machine, rows.of(machine, container))
  end
  local length = tables.last_position(machine, container)
  for key = 1, fixed and 0 or length.constant do
    local entry = machine.state.heap[container.object].fields[key]
    if not entry or entry.kinds & values.NIL ~= 0 then
      machine:refuse "the length of a table that may grow or have holes cannot be translated"
    end
  end
  return length
end

return tables
