-- Loops. The body is translated again until the state at its head allows for every turn.
local arithmetic = require "gpuprim.translate.arithmetic"
local frames = require "gpuprim.translate.frames"
local merge = require "gpuprim.translate.merge"
local tables = require "gpuprim.translate.tables"
local values = require "gpuprim.translate.values"

local loops = {}

local INTEGER, FLOAT = values.INTEGER, values.FLOAT
local MOST_ATTEMPTS, MOST_UNROLLED = 100, 16

---@class gpuprim.translate.Counter
---@field text string what goes in the brackets of C++'s `for`
---@field turns number at most
---@field next fun(): gpuprim.translate.Value

---@return gpuprim.translate.Counter
local function counter(machine, first, limit, step)
  local kinds = (first.kinds == FLOAT or step.kinds == FLOAT) and FLOAT or first.kinds | step.kinds
  local class = kinds == INTEGER and "Integer" or kinds == FLOAT and "Float" or "Either"
  local function code(value) return kinds == FLOAT and values.float(value) or value.code end
  local loop, least, most = machine:variable(nil, "loop"), nil, nil
  if kinds == INTEGER and first.least and limit.least and step.least then
    least = step.least > 0 and first.least or math.min(first.least, limit.least)
    most = step.least > 0 and limit.most or math.max(first.most, limit.most)
    most = math.max(least, most)
  end
  return {
    text = ("auto %s = lua::%sLoop(%s, %s, %s); %s.more; %s.advance()"):format(loop, class,
      code(first), code(limit), code(step), loop, loop),
    turns = least and most - least + 1 or math.huge,
    next = function()
      return values.bounded(machine:define(kinds, "%s.value", loop), least, most)
    end,
  }
end

local function for_value(machine, register, what)
  local value = values.with(frames.read(machine, register), { called = false })
  return arithmetic.number(machine, value, ("bad 'for' %s (number expected, got %%s)"):format(what))
end

-- The values that the counter takes, if they are constants and few; else nil.
local function few_turns(first, limit, step)
  if not (first.constant and limit.constant and step.constant) then
    return nil
  end
  local turns = {}
  for value = first.constant, limit.constant, step.constant do
    table.insert(turns, values.constant(value))
    if #turns > MOST_UNROLLED then
      return nil
    end
  end
  return turns
end

-- Each is called before the loop. It gives what starts a turn and sets the loop's counter. A
-- numeric loop also gives its few_turns, and can start a turn with one of those values instead.
local heads = {}

function heads.numeric_for(machine, instruction)
  local first = for_value(machine, instruction.inputs[1], "initial value")
  local limit = for_value(machine, instruction.inputs[2], "limit")
  local step = for_value(machine, instruction.inputs[3], "step")
  if not values.is_within(step, 1, math.huge) then
    machine:branch(arithmetic.compare(machine, "==", step, values.constant(0)), machine.raise,
      machine, "'for' step is zero")
  end
  return function(loop, value)
    if not value then
      loop.counter = counter(machine, first, limit, step)
      value = loop.counter.next()
    end
    frames.write(machine, instruction.to, value)
  end, few_turns(first, limit, step)
end

function heads.generic_for(machine, instruction)
  local iterator, start = frames.read(machine, instruction.inputs[1]),
    frames.read(machine, instruction.inputs[3])
  if not (iterator.kinds == values.FIXED and iterator.fixed.is_ipairs and start.constant == 0) then
    machine:refuse "a generic 'for' over anything but ipairs cannot be translated"
  end
  local list = tables.container(machine, frames.read(machine, instruction.inputs[2]))
  frames.write(machine, instruction.inputs[2], list)
  return function(loop)
    list = frames.read(machine, instruction.inputs[2])
    local one = values.constant(1)
    loop.counter = counter(machine, one, tables.last_position(machine, list), one)
    local position = loop.counter.next()
    local entry = tables.index(machine, list, position)
    machine:branch(values.is(entry, values.NIL), frames.jump, machine, instruction.jump)
    local results = { position, values.narrow(entry, ~values.NIL) }
    for k = 1, instruction.count do
      frames.write(machine, instruction.to + k - 1, results[k] or values.constant(nil))
    end
  end
end

local function written_slots(frame, loop)
  local slots = {}
  for pc = loop.first, loop.last do
    local instruction = frame.prototype.instructions[pc]
    if instruction.to or instruction.keeps then
      slots[frame.base + (instruction.to or instruction.keeps)] = true
    end
  end
  return slots
end

-- One attempt at a loop's statement. Gives a wider head, if `head` turns out too narrow.
local function attempt_loop(machine, loop, head, start_turn, run)
  local frame, again = machine.frame, {}
  local step = { kind = "step", message = machine:placed "loops ran past the limit of 2^28 steps" }
  loop.body = { start_turn and step }
  machine.code, machine.state = loop.body, merge.copy(head)
  if start_turn then
    machine:attempt(start_turn, loop)
  end
  run(machine, start_turn and loop.first + 1 or loop.first, loop.last, not start_turn)
  if machine.state then -- `until` has let it out
    frames.jump(machine, loop.last + 1)
  end
  frame.pc = loop.first
  local edges = machine:take_edges(frames.target(machine, loop.first))
  local wider = merge.into_loop(machine, head, edges, loop)
  for _, edge in ipairs(edges) do
    table.insert(edge.body, { kind = "goto", label = again })
  end
  machine:emit { kind = "label", label = again }
  table.insert(loop.body, not start_turn and step or nil)
  return wider
end

local function unroll(machine, loop, turns, start_turn, run)
  local frame = machine.frame
  for _, value in ipairs(turns) do
    if machine.state then
      machine:attempt(start_turn, loop, value)
      run(machine, loop.first + 1, loop.last, false)
      frame.pc = loop.first
      machine:arrive(frames.target(machine, loop.first))
    end
  end
  if machine.state then
    frames.jump(machine, frame.prototype.instructions[loop.first].jump)
  end
end

---Translates the loop that starts at the present instruction.
---@param run fun(machine: table, first: integer, last: integer, is_entered: boolean)
function loops.translate(machine, run)
  local frame = machine.frame
  local instruction, start_turn, turns = frame.prototype.instructions[frame.pc], nil, nil
  local loop = { kind = "loop", first = frame.pc, last = instruction.loop_end }
  if heads[instruction.op] then
    machine:attempt(function() start_turn, turns = heads[instruction.op](machine, instruction) end)
    if not start_turn then
      return
    end
    frames.write(machine, instruction.to, nil) -- in Lua 5.5 it held an input
    if turns and machine.references then
      return unroll(machine, loop, turns, start_turn, run)
    end
  end
  frames.forget_dead(machine, loop.first)
  local code, waiting = machine.code, machine.edges
  local entry = { state = machine.state, body = machine:emit { kind = "group", body = {} }.body }
  local head = merge.loosened(machine, entry.state, written_slots(frame, loop), loop)
  for attempt = 1, MOST_ATTEMPTS do
    machine.edges = {}
    local wider = attempt_loop(machine, loop, head, start_turn, run)
    if not wider then
      break
    elseif attempt == MOST_ATTEMPTS then
      machine:give_up("compile", "a loop whose tables keep growing cannot be translated")
    end
    head = wider
  end
  assert(not merge.into_loop(machine, head, { entry }, loop))
  table.move(machine.edges, 1, #machine.edges, #waiting + 1, waiting)
  machine.code, machine.edges = code, waiting
  loop.text, loop.turns = loop.counter and loop.counter.text, loop.counter and loop.counter.turns
  machine:emit(loop)
  if loop.counter then
    machine.state = head
    frames.jump(machine, instruction.jump)
  end
end

return loops
