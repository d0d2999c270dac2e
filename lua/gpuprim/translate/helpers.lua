-- Functions that are called many times. Calls are translated in place until those of one function
-- have come to much code. From then on it is a helper: a C++ lambda, which is translated once for
-- each set of types, and called. Tables go in and out as their entries.
local items = require "gpuprim.translate.items"
local tidy = require "gpuprim.translate.tidy"
local values = require "gpuprim.translate.values"

local helpers = {}

---@class gpuprim.translate.Helper
---@field name string a variable, as is the next
---@field struct string of what it gives: `is_sound`, false once it has raised, and `r1`, `r2`...
---@field parameters string[] variables
---@field result_types string[]
---@field code gpuprim.translate.Statement[]
---@field size integer in instructions, with all that it calls
---@field may_leave boolean it can raise, or give up in a loop
---@field results table[] patterns
---@field given gpuprim.translate.Value[] their leaves

local MOST_IN_PLACE = 200 -- instructions, over all the calls of one function
local MOST_ENTRIES = 64

---@param spent integer the instructions that a call in place has taken
function helpers.note_call(machine, prototype, spent)
  machine.spent_on[prototype] = (machine.spent_on[prototype] or 0) + spent
end

local function number_of(machine, thing)
  machine.numbers[thing] = machine.numbers[thing] or machine:next_serial()
  return machine.numbers[thing]
end

-- Takes a value apart into a pattern, and the leaves that vary, which go to `parts`. `parts.words`
-- tell one pattern from another. Gives nil for what cannot cross a call.
local function pattern_of(machine, value, parts)
  local record = value.object and machine.state.heap[value.object]
  local is_shared = record and (parts.seen[value.object] or record.is_frozen)
  table.insert(parts.words, value.kinds)
  if #parts.words > 4 * MOST_ENTRIES or #parts > MOST_ENTRIES
    or value.object and (not record or record.is_reference or is_shared and parts.are_results)
    or value.fixed and (value.fixed.highest_slot or -1) >= 0 then
    return nil
  end
  local pattern = { kinds = value.kinds, fixed = value.fixed }
  table.insert(parts.words, value.fixed and "@" .. number_of(machine, value.fixed) or "")
  if value.constant and (value.kinds == values.STRING or parts.are_results) then
    pattern.constant = value
    table.insert(parts.words, value.code)
  elseif not values.implied_code(value.kinds) then
    table.insert(parts, value)
    pattern.leaf = #parts
  end
  if record then
    parts.seen[value.object] = true
    pattern.record = { keys = record.keys, fields = {}, item_type = record.item_type }
    table.insert(parts.words, ("{%s"):format(record.item_type ~= nil))
    for _, key in ipairs(record.keys) do
      table.insert(parts.words, ("%q"):format(key))
      pattern.record.fields[key] = pattern_of(machine, record.fields[key], parts)
      if not pattern.record.fields[key] then
        return nil
      end
    end
    table.insert(parts.words, "}")
  end
  return pattern
end

local function take_apart(machine, list, are_results)
  local patterns, parts = {}, { words = {}, seen = {}, are_results = are_results }
  for k, value in ipairs(list) do
    patterns[k] = pattern_of(machine, value, parts)
    if not patterns[k] then
      return nil
    end
  end
  return patterns, parts
end

-- A helper's own tables stand for copies, so those of its arguments are frozen.
local function value_of(machine, pattern, leaves, is_frozen)
  local value = pattern.constant or leaves[pattern.leaf]
    or { kinds = pattern.kinds, code = values.implied_code(pattern.kinds) }
  value = values.with(value, { fixed = pattern.fixed })
  if pattern.record then
    local record = values.with(pattern.record, { fields = {}, is_frozen = is_frozen })
    for _, key in ipairs(record.keys) do
      record.fields[key] = value_of(machine, pattern.record.fields[key], leaves, is_frozen)
    end
    value.object = items.new_table(machine, record).object
  end
  return value
end

local function put_together(machine, patterns, leaves, is_frozen)
  local list = {}
  for k, pattern in ipairs(patterns) do
    list[k] = value_of(machine, pattern, leaves, is_frozen)
  end
  return list
end

local function codes_of(parts)
  local codes = {}
  for k, part in ipairs(parts) do
    codes[k] = part.code
  end
  return codes
end

local function translate_body(machine, helper, patterns, parts, call)
  local leaves = {}
  for k, part in ipairs(parts) do
    helper.parameters[k] = machine:variable(values.type_of(part.kinds))
    leaves[k] = { kinds = part.kinds, code = helper.parameters[k] }
  end
  local arguments = put_together(machine, patterns, leaves, true)
  local results, given = take_apart(machine, call(arguments), true)
  if results and given then
    helper.results, helper.given = results, given
    for k, part in ipairs(given) do
      helper.result_types[k] = values.type_of(part.kinds)
    end
    machine:emit { kind = "return",
      text = "{" .. table.concat({ "true", table.unpack(codes_of(given)) }, ", ") .. "}" }
  end
end

-- Gives false if the function must be translated in place: it writes to a table that it is given,
-- say, or needs to know an argument's value.
local function new_helper(machine, patterns, parts, call)
  local helper = { name = machine:variable(nil, "helper"),
    struct = machine:variable(nil, "results"), parameters = {}, result_types = {}, code = {} }
  local code, state, edges, expanded = machine.code, machine.state, machine.edges, machine.expanded
  machine.code, machine.state, machine.edges = helper.code, { slots = {}, heap = {} }, {}
  machine:attempt(translate_body, machine, helper, patterns, parts, call)
  helper.size = machine.expanded - expanded
  machine.code, machine.state, machine.edges, machine.expanded = code, state, edges, expanded

  local is_refused = not helper.results
  tidy.walk(helper.code, function(statement)
    is_refused = is_refused or statement.kind == "refuse"
    helper.may_leave = helper.may_leave or statement.kind == "raise" or statement.kind == "step"
      or statement.helper and statement.helper.may_leave
  end)
  return not is_refused and helper
end

local function are_all_constant(parts)
  for _, part in ipairs(parts) do
    if not part.constant then
      return false
    end
  end
  return #parts > 0
end

---The results of a call, if it can go to a helper; else nil, and nothing has been written.
---@param wanted? integer how many; by default, all
---@param call_in_place function that of execute.lua
---@return gpuprim.translate.Value[]?
function helpers.call(machine, closure, arguments, wanted, call_in_place)
  if not machine.helpers or (machine.spent_on[closure.prototype] or 0) <= MOST_IN_PLACE then
    return nil
  end
  local patterns, parts = take_apart(machine, { values.fixed(closure), table.unpack(arguments) })
  if not patterns or not parts or are_all_constant(parts) then
    return nil
  end
  local signature = ("%s %s"):format(wanted, table.concat(parts.words, " "))
  if machine.helpers[signature] == nil then
    machine.helpers[signature] = new_helper(machine, patterns, parts, function(copies)
      return call_in_place(machine, closure, { table.unpack(copies, 2) }, wanted)
    end)
  end
  local helper = machine.helpers[signature]
  if not helper then
    return nil
  end

  machine.expanded = machine.expanded + helper.size
  local given, leaves = machine:variable(helper.struct), {}
  machine:emit { kind = "call", helper = helper, result = given,
    text = ("%s(%s)"):format(helper.name, table.concat(codes_of(parts), ", ")) }
  for k, part in ipairs(helper.given) do
    leaves[k] = machine:define(part.kinds, "%s.r%d", given, k)
    values.bounded(leaves[k], part.least, part.most)
  end
  return put_together(machine, helper.results, leaves)
end

return helpers
