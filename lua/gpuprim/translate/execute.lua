-- Runs a function's instructions on the machine, in the order in which they stand.
local arithmetic = require "gpuprim.translate.arithmetic"
local frames = require "gpuprim.translate.frames"
local helpers = require "gpuprim.translate.helpers"
local items = require "gpuprim.translate.items"
local loops = require "gpuprim.translate.loops"
local stores = require "gpuprim.translate.stores"
local tables = require "gpuprim.translate.tables"
local values = require "gpuprim.translate.values"

local execute = {}

local MOST_INSTRUCTIONS, MOST_VARARGS = 200000, 1024
local MOST_EXPANDED = 1 << 24 -- instructions, were all calls translated in place

-- Each takes the machine, the instruction and its inputs, and gives its results.
local operations = {}

function operations.move(_, _, value) return value end
function operations.index(machine, _, container, key)
  return tables.index(machine, container, key)
end
function operations.assign(machine, _, ...) stores.assign(machine, ...) end
function operations.table(machine) return items.new_table(machine, { keys = {}, fields = {} }) end
function operations.negate(machine, _, x) return arithmetic.negate(machine, x) end
function operations.deny(machine, _, x) return machine:boolean(values.is(x, values.FALSY)) end
function operations.length(machine, _, container) return tables.length(machine, container) end
function operations.finish(machine, _, ...) machine.frame.finish { ... } end
function operations.to_be_closed(machine)
  machine:refuse "a <close> variable cannot be translated"
end

function operations.method(machine, _, object, key)
  return tables.index(machine, object, key), object
end

function operations.list(machine, instruction, list, ...)
  for k, value in ipairs { ... } do
    tables.assign(machine, list, values.constant(instruction.before + k), value)
  end
end

function operations.binary(machine, instruction, a, b)
  return arithmetic.binary(machine, instruction.operator, a, b)
end

function operations.set_upvalue(machine, instruction, value)
  local upvalue = machine.frame.closure.upvalues[instruction.upvalue]
  if not upvalue.slot then
    machine:refuse("assigning to the upvalue '%s' cannot be translated; keep what changes in a \z
      buffer", upvalue.name or "?")
  end
  machine.state.slots[upvalue.slot] = value
end

function operations.closure(machine, instruction)
  return frames.closure(machine, instruction.child)
end

function operations.close(machine, instruction)
  frames.close(machine, machine.frame.base + instruction.first)
end

function operations.vararg(machine, _, packed)
  local frame = machine.frame
  if not packed then
    return table.unpack(machine.state.slots, frame.base + frame.prototype.registers, frame.top - 1)
  end
  local fields, list = machine.state.heap[packed.object].fields, {}
  if math.type(fields.n.constant) ~= "integer" or fields.n.constant > MOST_VARARGS then
    machine:refuse "'...' cannot be translated once its table's n is no small constant"
  end
  for k = 1, fields.n.constant do
    list[k] = fields[k] or values.constant(nil)
  end
  return table.unpack(list)
end

function operations.pack_varargs(machine)
  ---@type gpuprim.translate.Record
  local record = { keys = { "n" }, fields = { operations.vararg(machine) } }
  for k = 1, #record.fields do
    record.keys[k + 1] = k
  end
  record.fields.n = values.constant(#record.fields)
  return items.new_table(machine, record)
end

-- Only the message of `error` or `assert` may be joined, and it keeps its constant parts alone.
function operations.concatenate(machine, _, ...)
  local frame, parts = machine.frame, {}
  local call = frame.prototype.instructions[frame.pc + 1]
  local callee = call.op:find "call" and machine.state.slots[frame.base + call.inputs[1]]
  local name = callee and callee.fixed and callee.fixed.builtin and callee.fixed.builtin.name
  if name ~= "error" and not (name == "assert" and #call.inputs == 3 and call.count == 0) then
    machine:refuse "joining strings with '..' cannot be translated"
  end
  for k, part in ipairs { ... } do
    arithmetic.refuse_exotic(machine, values.narrow(part, ~values.STRING), "joining")
    machine:expect(part, values.NUMBER | values.STRING, "attempt to concatenate a %s value")
    parts[k] = part.constant or "?"
  end
  return machine:constant(table.concat(parts))
end

-- Jumps if `condition` is as the instruction wants. Where it holds, the first input is of `kinds`.
local function fork(machine, instruction, condition, value, kinds)
  local register = instruction.inputs[1]
  if kinds and not instruction.when then
    kinds = ~kinds
  end
  local branch = instruction.when and machine.branch or machine.branch_unless
  branch(machine, condition, function()
    if kinds then
      frames.write(machine, register, values.narrow(value, kinds))
      frames.write(machine, instruction.keeps or register, values.narrow(value, kinds))
    end
    frames.jump(machine, instruction.jump)
  end)
  if kinds then
    frames.write(machine, register, values.narrow(value, ~kinds))
  end
end

function operations.test(machine, instruction, value)
  fork(machine, instruction, values.is(value, values.TRUTHY), value, values.TRUTHY)
end

function operations.compare(machine, instruction, a, b)
  local kinds = instruction.operator == "==" and b.kinds & ~(values.NIL | values.BOOLEAN) == 0
    and values.implied_code(b.kinds) and b.kinds
  fork(machine, instruction, arithmetic.compare(machine, instruction.operator, a, b), a, kinds)
end

-- Gives what a function of the library does, or nil for one that is written in Lua.
local function call_builtin(machine, callee, arguments)
  local fixed = callee.fixed
  if fixed and fixed.kind == "C function" and not fixed.builtin then
    machine:refuse("calling a C function (%s) cannot be translated%s", callee.called or "?",
      callee.called == "field 'random'" and "; read from gp.random" or "")
  elseif fixed and fixed.kind ~= "function" and not fixed.builtin then
    arithmetic.refuse_exotic(machine, callee, "calling")
  end
  machine:expect(callee, values.FIXED, "attempt to call a %s value")
  if fixed.builtin then
    arguments.name = fixed.builtin.name
    return { fixed.builtin.translate(machine, arguments) }
  end
end

-- All the callee's returns meet here, with their results in the slots that were its first.
local function call_in_place(machine, closure, arguments, wanted)
  local base, after, count = machine.frame.top, {}, wanted
  execute.call(machine, closure, arguments, function(results)
    count = count or #results
    if not wanted and count ~= #results then
      machine:refuse "passing on all the results of a function that returns different numbers of \z
        them cannot be translated; put the call in brackets"
    end
    for slot = base, machine.frame.top - 1 do
      machine.state.slots[slot] = nil
    end
    for k = 1, count do
      machine.state.slots[base + k - 1] = results[k] or values.constant(nil)
    end
    frames.close(machine, base)
    machine:jump(after)
  end)
  machine:arrive(after)
  local slots, results = (machine.state or machine:end_path()).slots, {}
  for k = 1, count do
    results[k], slots[base + k - 1] = slots[base + k - 1], nil
  end
  return results
end

function operations.call(machine, instruction, callee, ...)
  local results = call_builtin(machine, callee, { ... })
  if not results then
    frames.forget_dead(machine, machine.frame.pc + 1, instruction.to)
    results = helpers.call(machine, callee.fixed, { ... }, instruction.count, call_in_place)
      or call_in_place(machine, callee.fixed, { ... }, instruction.count)
  end
  return table.unpack(results)
end

function operations.tail_call(machine, _, callee, ...)
  ---@type gpuprim.translate.Value[]?
  local results = call_builtin(machine, callee, { ... })
  if not results then
    frames.forget_dead(machine, machine.frame.pc + 1, 0)
    results = helpers.call(machine, callee.fixed, { ... }, nil, call_in_place)
  end
  if results then
    return machine.frame.finish(results)
  end
  execute.call(machine, callee.fixed, { ... }, machine.frame.finish)
end

local function step(machine, instruction)
  local frame, inputs = machine.frame, {}
  if instruction.enters_loop then
    machine:refuse "a goto into the middle of a loop cannot be translated"
  end
  for k, operand in ipairs(instruction.inputs) do
    inputs[k] = frames.read(machine, operand)
  end
  if instruction.takes_rest then
    table.move(frame.rest, 1, #frame.rest, #inputs + 1, inputs)
  end
  local results = { operations[instruction.op](machine, instruction, table.unpack(inputs)) }
  frame.rest = results
  for k = 1, instruction.count or 0 do
    frames.write(machine, instruction.to + k - 1, results[k] or values.constant(nil))
  end
  if instruction.jump and instruction.ends then
    frames.jump(machine, instruction.jump)
  end
end

local function run(machine, first, last, is_entered)
  local frame, pc = machine.frame, first
  while pc <= last do
    local instruction, is_head = frame.prototype.instructions[pc], is_entered and pc == first
    frame.pc, machine.spent, machine.expanded = pc, machine.spent + 1, machine.expanded + 1
    if machine.spent > MOST_INSTRUCTIONS or machine.expanded > MOST_EXPANDED then
      machine:give_up("compile", "the function, with all that it calls, is too large to translate")
    elseif instruction.is_target and not is_head then
      machine:arrive(frames.target(machine, pc))
    end
    if machine.state and instruction.loop_end and not is_head then
      loops.translate(machine, run)
      pc = instruction.loop_end
    elseif machine.state then
      machine:attempt(step, machine, instruction)
    end
    pc = pc + 1
  end
end

---Translates a call. Each of its paths ends in `finish`, which must jump or end the path.
---@param finish fun(results: gpuprim.translate.Value[])
function execute.call(machine, closure, arguments, finish)
  frames.enter(machine, closure, arguments, finish)
  local frame, before = machine.frame, machine.spent
  run(machine, 1, #frame.prototype.instructions, false)
  helpers.note_call(machine, frame.prototype, machine.spent - before)
  machine.frame = frame.caller
end

return execute
