-- Where paths meet. What differs between them gets a variable, which each path sets on its way in.
--
-- Tables exist only here: each field is a value of its own. Where a name may stand for either of
-- two tables, it gets a third that is a copy of one or the other. If an original can still be
-- reached, a write through one name would be missed through the other, so both are frozen.
local rows = require "gpuprim.translate.rows"
local values = require "gpuprim.translate.values"

local merge = {}

local NOTHING = values.constant(nil)

-- Of one meeting. Paths that each nest a table under another key double it whenever they meet.
local MOST_VALUES = 16384

---@return gpuprim.translate.State
function merge.copy(state)
  return { slots = values.with(state.slots, {}), heap = values.with(state.heap, {}) }
end

local function sorted_keys(map)
  local keys = {}
  for key in pairs(map) do
    keys[#keys + 1] = key
  end
  table.sort(keys)
  return keys
end

-- A variable that the paths into `label` set, if one is needed.
local function varying(machine, kinds, label, like, name)
  local known = machine.variables[(like.whole or like).code]
  local code = values.implied_code(kinds)
    or machine:variable(values.type_of(kinds), name or known and known.name)
  return { kinds = kinds, code = code, merged_at = label }
end

local function first_present(sides)
  local side = 1
  while not sides[side] do
    side = side + 1
  end
  return sides[side]
end

-- Its lists have an entry for each path: false on one where the enclosing table is not there.
local Meeting = {}
Meeting.__index = Meeting

function Meeting:scalar(sides, name)
  local first = first_present(sides)
  local whole = first.whole or first
  local kinds, is_same, least, most = 0, whole.merged_at ~= self.label, math.huge, -math.huge
  for _, value in ipairs(sides) do
    if value then
      kinds, is_same = kinds | value.kinds, is_same and (value.whole or value).code == whole.code
      least = math.min(least, value.least or -math.huge)
      most = math.max(most, value.most or math.huge)
    elseif not whole.constant then -- in a loop, its variables may be those of an earlier turn
      is_same = false
    end
  end
  self.grew = self.grew or not sides[1] or kinds ~= first.kinds
  if is_same then
    return values.with(values.narrow(whole, kinds), {})
  end
  local value = varying(self.machine, kinds, self.label, first, name)
  if not values.implied_code(kinds) then
    self.grew = self.grew or first.merged_at ~= self.label
    table.insert(self.varying, { value = value, sides = sides })
  end
  return self.is_loop and value or values.bounded(value, least, most)
end

local EITHER = { kind = "unusable",
  construct = "a choice, made as the function runs, among functions, buffers or captured tables" }

-- `name` is for the variables that it may need.
function Meeting:value(sides, name)
  self.size = self.size + 1
  if self.size > MOST_VALUES then
    self.machine:give_up("compile",
      ("tables that keep growing, past %d entries, cannot be translated"):format(MOST_VALUES))
  end
  local value, objects, fixed = self:scalar(sides, name), {}, nil
  for side, source in ipairs(sides) do
    objects[side] = source and source.object or false
    if source and source.fixed then
      fixed = fixed and fixed ~= source.fixed and EITHER or source.fixed
    end
  end
  self.grew = self.grew or sides[1] and fixed ~= sides[1].fixed
  value.fixed = fixed
  value.object = value.kinds & values.TABLE ~= 0 and self:object(objects, name) or nil
  return value
end

-- Notes which table each path's own has become, and freezes any two that one has become.
function Meeting:trace(objects, record)
  for side, object in ipairs(objects) do
    local earlier = object and self.became[side][object]
    if earlier then
      earlier.is_frozen, record.is_frozen = true, true
      self.grew = self.grew or side == 1
    elseif object then
      self.became[side][object] = record
    end
  end
end

function Meeting:fill(record, originals, name)
  local seen = {}
  record.is_reference = first_present(originals).is_reference
  record.origin = originals[1] and originals[1].origin
  for _, original in ipairs(originals) do
    record.origin = original and original.origin == record.origin and record.origin or nil
    if original then
      if original.is_reference ~= record.is_reference then
        self.machine:give_up("compile", rows.REFUSAL)
      end
      record.is_frozen = record.is_frozen or original.is_frozen
      record.item_type = record.item_type or original.item_type
      for _, key in ipairs(original.keys) do
        record.keys[#record.keys + 1] = not seen[key] and key or nil
        seen[key] = true
      end
    end
  end
  for _, key in ipairs(record.keys) do
    local sides = {}
    for side, original in ipairs(originals) do
      sides[side] = original and (original.fields[key] or NOTHING)
    end
    record.fields[key] = self:value(sides, type(key) == "string" and key or name)
  end
end

function Meeting:object(objects, name)
  local numbers, originals, is_same = {}, {}, true
  for side, object in ipairs(objects) do
    numbers[side], originals[side] = object or 0, object and self.states[side].heap[object]
    is_same = is_same and object == objects[1]
  end
  local blend = table.concat(numbers, " ")
  if not self.objects[blend] then
    local record = { keys = {}, fields = {} }
    self.objects[blend] = is_same and objects[1] or self.machine:next_serial()
    self.state.heap[self.objects[blend]] = record
    self:trace(objects, record)
    self:fill(record, originals, name)
  end
  return self.objects[blend]
end

-- `grew` says whether the result allows anything that the first state does not.
local function meet(machine, states, label, is_loop)
  local meeting = setmetatable({ machine = machine, states = states, label = label, size = 0,
    is_loop = is_loop, state = { slots = {}, heap = {} }, varying = {}, objects = {}, became = {},
  }, Meeting)
  for side = 1, #states do
    meeting.became[side] = {}
  end
  for _, slot in ipairs(sorted_keys(states[1].slots)) do
    local sides = {}
    for _, state in ipairs(states) do
      sides[#sides + 1] = state.slots[slot]
    end
    meeting.state.slots[slot] = #sides == #states and meeting:value(sides) or nil
  end
  for object, record in pairs(meeting.became[1]) do
    local original = states[1].heap[object]
    meeting.grew = meeting.grew or record.is_frozen ~= original.is_frozen
      or record.origin ~= original.origin or record.item_type ~= original.item_type
  end
  return meeting
end

-- All are read before any is set, as they may be each other's.
local function write_moves(meeting, side, body)
  local assignments = {}
  for _, entry in ipairs(meeting.varying) do
    local target, source = meeting.is_loop and entry.sides[1] or entry.value, entry.sides[side]
    if source and source.code ~= target.code then
      local held = meeting.machine:variable(values.type_of(target.kinds))
      table.insert(body, { kind = "define", variable = held,
        text = values.code_as(source, target.kinds) })
      table.insert(assignments, { kind = "assign", variable = target.code, text = held,
        is_carried = meeting.is_loop })
    end
  end
  table.move(assignments, 1, #assignments, #body + 1, body)
end

local function connect(machine, head, edges, label)
  local states = { head }
  for _, edge in ipairs(edges) do
    table.insert(states, edge.state)
  end
  local meeting = meet(machine, states, label, head ~= nil)
  for k, edge in ipairs(head and meeting.grew and {} or edges) do
    write_moves(meeting, head and k + 1 or k, edge.body)
  end
  return meeting
end

---Completes the edges into `label`, and gives the state there.
---@return gpuprim.translate.State
function merge.paths(machine, edges, label)
  local state = #edges == 1 and edges[1].state or connect(machine, nil, edges, label).state
  for _, edge in ipairs(edges) do
    table.insert(edge.body, { kind = "goto", label = label })
  end
  return state
end

---A first guess at the state at the head of a loop that writes `slots`.
---@return gpuprim.translate.State
function merge.loosened(machine, entry, slots, label)
  local head = merge.copy(entry)
  for _, slot in ipairs(sorted_keys(slots)) do
    local value = head.slots[slot]
    if value and value.kinds & ~values.NUMBER == 0 then
      head.slots[slot] = varying(machine, value.kinds, label, value)
    end
  end
  return head
end

---Has the edges set the variables of a loop's `head`. If it does not allow for all that they bring,
---gives a wider one instead.
---@return gpuprim.translate.State?
function merge.into_loop(machine, head, edges, label)
  local meeting = connect(machine, head, edges, label)
  return meeting.grew and meeting.state or nil
end

return merge
