-- Calls. Each is translated in place, in a frame of registers above its caller's.
local bytecode = require "gpuprim.translate.bytecode"
local control = require "gpuprim.translate.control"
local outside = require "gpuprim.translate.outside"
local values = require "gpuprim.translate.values"

local frames = {}

---@class gpuprim.translate.Frame
---@field closure table
---@field prototype gpuprim.translate.Prototype
---@field pc integer
---@field base integer the slot of its first register. Its `...` follow the last
---@field top integer the first slot past those
---@field finish fun(results: gpuprim.translate.Value[]) what `return` does
---@field targets table<integer, table> for jumps, by instruction
---@field rest? gpuprim.translate.Value[] the open results of the last instruction
---@field caller? gpuprim.translate.Frame
---@field depth integer

local DEEPEST = 32

---Starts a call.
function frames.enter(machine, closure, arguments, finish)
  local caller, prototype = machine.frame, control.analyse(closure.prototype)
  local outer = caller
  while outer do
    if outer.closure == closure or closure.capture and outer.closure.capture
      and machine.found[closure.capture] == machine.found[outer.closure.capture] then
      machine:give_up("compile", "recursion cannot be translated; write a loop")
    end
    outer = outer.caller
  end
  local depth, base = caller and caller.depth + 1 or 1, caller and caller.top or 0
  if depth > DEEPEST then
    machine:give_up("compile", ("calls nest past the limit of %d"):format(DEEPEST))
  end
  local slots, top = machine.state.slots, base + prototype.registers
  for k = 1, prototype.parameters do
    slots[base + k - 1] = arguments[k] or values.constant(nil)
  end
  for k = prototype.parameters + 1, prototype.is_vararg and #arguments or 0 do
    slots[top], top = arguments[k], top + 1
  end
  machine.frame = { closure = closure, prototype = prototype, pc = 1, base = base, top = top,
    finish = finish, targets = {}, caller = caller, depth = depth }
end

---@return gpuprim.translate.Value
function frames.read(machine, operand)
  local frame = machine.frame
  if type(operand) == "table" then
    local upvalue = operand.upvalue and frame.closure.upvalues[operand.upvalue]
    return not upvalue and machine:constant(operand.constant)
      or upvalue.slot and machine.state.slots[upvalue.slot] or outside.upvalue(machine, upvalue)
  end
  local value = machine.state.slots[frame.base + operand]
  local name = bytecode.local_name(frame.prototype, operand, frame.pc)
  local variable = machine.variables[value.code]
  if name and variable then
    variable.name = variable.name or name
  end
  return name and values.with(value, { called = ("local '%s'"):format(name) }) or value
end

function frames.write(machine, register, value)
  machine.state.slots[machine.frame.base + register] = value
end

---Forgets the registers that no instruction from `pc` on reads. They would only burden merges.
function frames.forget_dead(machine, pc, first_written)
  local frame = machine.frame
  local live, shared = frame.prototype.instructions[pc].live, frame.prototype.shared
  for register = 0, frame.prototype.registers - 1 do
    local is_live = live[register] and register < (first_written or math.huge)
    if not is_live and not shared[register] then
      frames.write(machine, register, nil)
    end
  end
end

function frames.target(machine, pc)
  local targets = machine.frame.targets
  targets[pc] = targets[pc] or {}
  return targets[pc]
end

function frames.jump(machine, pc)
  frames.forget_dead(machine, pc)
  machine:jump(frames.target(machine, pc))
end

---A function that is made inside another reads and writes the locals of that one in their slots.
---@return gpuprim.translate.Value
function frames.closure(machine, prototype)
  local frame, upvalues, highest_slot = machine.frame, {}, -1
  for index, upvalue in pairs(prototype.upvalues) do
    upvalues[index] = upvalue.is_register and { slot = frame.base + upvalue.index }
      or frame.closure.upvalues[upvalue.index]
    highest_slot = math.max(highest_slot, upvalues[index].slot or -1)
  end
  machine.has_closures = true
  return values.fixed { kind = "function", prototype = prototype, upvalues = upvalues,
    highest_slot = highest_slot }
end

local EXPIRED = { kind = "unusable",
  construct = "a function that outlives the locals that it uses, having been made inside another," }

---Ends the locals in the slots from `first` on, and so the functions that use them.
function frames.close(machine, first)
  local function expire(map)
    local changes = {}
    for key, value in pairs(map) do
      if value.fixed and (value.fixed.highest_slot or -1) >= first then
        changes[key] = values.with(value, { fixed = EXPIRED })
      end
    end
    return values.with(map, changes)
  end
  if machine.has_closures then
    local state = machine.state
    state.slots = expire(state.slots)
    for object, record in pairs(state.heap) do
      state.heap[object] = values.with(record, { fields = expire(record.fields) })
    end
  end
end

return frames
