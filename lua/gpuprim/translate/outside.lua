-- Captures, as the values that a function under translation sees.
local bodies = require "gpuprim.translate.bodies"
local captures = require "gpuprim.translate.captures"
local values = require "gpuprim.translate.values"

local outside = {}

local function parameter(machine, number, name)
  local variable = machine:variable(nil, name)
  machine.variables[variable].capture = number
  return variable
end

local KINDS = { integer = values.INTEGER, float = values.FLOAT, boolean = values.BOOLEAN }

---The value of a function, whose body is `body`, that is the capture numbered `number`.
---@return gpuprim.translate.Value
function outside.closure(body, number)
  local prototype, upvalues = bodies.prototype(body), {}
  for index, upvalue in pairs(prototype.upvalues) do
    upvalues[index] = { capture = number, index = index + 1, name = upvalue.name }
  end
  return values.fixed { kind = "function", prototype = prototype, upvalues = upvalues,
    capture = number }
end

local function value_of(machine, capture, number, name)
  local kind, detail = capture.kind, capture.detail
  if kind == "nil" or kind == "string" or kind == "integer" and detail then
    return machine:constant(detail)
  elseif KINDS[kind] then
    return { kinds = KINDS[kind], code = parameter(machine, number, name) }
  elseif kind == "function" then
    return outside.closure(detail, number)
  elseif kind == "buffer" then
    return values.fixed { kind = kind, item_type = detail, code = parameter(machine, number, name) }
  elseif kind == "table" then
    return values.fixed { kind = "captured table", capture = number, has_metatable = detail,
      name = name }
  end
  return values.fixed { kind = kind, builtin = detail }
end

-- Each step is taken once, so that it gives one parameter however often it is read.
local function reach(machine, step, name, called)
  local taken = machine.steps_from[step.from] or {}
  machine.steps_from[step.from] = taken
  local key = step.upvalue or (step.key == nil and taken or step.key)
  if not taken[key] then
    local capture = captures.add(machine.captures, machine.found, step)
    taken[key] = value_of(machine, capture, #machine.captures, name)
    taken[key].called = called
  end
  local kind = taken[key].fixed and taken[key].fixed.kind
  if kind == "freed" then
    machine:give_up("state", ("a buffer or view (%s) is used after it was freed"):format(called))
  elseif kind == "unsteady" then
    machine:refuse("%s cannot be translated: its __index raises, or keeps changing it", called)
  elseif kind == "view" then
    machine:refuse("%s is a view that can only be written; write to a buffer instead", called)
  end
  return taken[key]
end

---@return gpuprim.translate.Value
function outside.upvalue(machine, upvalue)
  return reach(machine, { from = upvalue.capture, upvalue = upvalue.index }, upvalue.name,
    ("upvalue '%s'"):format(upvalue.name or "?"))
end

---@param table table a captured one
---@return gpuprim.translate.Value
function outside.field(machine, table, key)
  local name = type(key) == "string" and key or table.name
  return reach(machine, { from = table.capture, key = key }, name,
    ("%s '%s'"):format(table.name == "_ENV" and "global" or "field", key))
end

---A length is part of the code, so that `#weights` can bound a loop.
---@return integer
function outside.length(machine, table)
  if table.has_metatable then
    machine:refuse "the length of a table that has a metatable cannot be translated"
  end
  return reach(machine, { from = table.capture }).constant
end

return outside
