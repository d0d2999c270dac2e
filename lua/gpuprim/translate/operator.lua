-- One translation, from start to end: a function in a role, to the plan of an operator.
local Machine = require "gpuprim.translate.machine"
local bodies = require "gpuprim.translate.bodies"
local execute = require "gpuprim.translate.execute"
local items = require "gpuprim.translate.items"
local outside = require "gpuprim.translate.outside"
local refusal = require "gpuprim.translate.refusal"
local render = require "gpuprim.translate.render"
local stores = require "gpuprim.translate.stores"
local structure = require "gpuprim.translate.structure"
local tidy = require "gpuprim.translate.tidy"
local values = require "gpuprim.translate.values"

---@class gpuprim.translate.Role
---@field signature "binary"|"unary"|"statements"
---@field operand? gpuprim.Type
---@field result? gpuprim.Type
---@field is_strict boolean the call does not name the result's type

---What plugin/bind/functions.c makes an operator of.
---@class gpuprim.translate.Plan
---@field role gpuprim.translate.Role
---@field source string
---@field parameters { name: string, capture: integer, is_written: boolean? }[]
---@field messages? string each ends in a zero byte
---@field captures gpuprim.translate.Capture[]

local MOST_STEPS, LONGEST_SOURCE = 2 ^ 28, 256 * 1024

local function arguments_of(machine, role)
  local function operand(name)
    return items.load(machine, name, role.operand, not role.operand.fields)
  end
  if role.signature == "binary" then
    return { operand "a", operand "b" }
  end
  local position = values.bounded(machine:define(values.INTEGER, "i + 1"), 1, 2 ^ 48)
  return role.signature == "unary" and { operand "x", position } or { position }
end

local function result_code(machine, role, result)
  if not result then
    machine:refuse "the function can end without a result; add a 'return'"
  elseif role.result.name == "bool" and result.kinds & ~values.BOOLEAN ~= 0 then
    machine:refuse("the function must return a boolean, but here it can return a %s value",
      values.name_of(result.kinds & ~values.BOOLEAN))
  elseif role.is_strict and role.result.fields
    and result.kinds & ~(values.NUMBER | values.BOOLEAN) == 0 then
    machine:refuse("the result is a %s value, which %s cannot hold; name the result's type in the \z
      call, as in map(f, \"f64\")", values.name_of(result.kinds), role.result.name)
  elseif role.is_strict and role.result.name ~= "bool" and result.kinds & ~values.BOOLEAN == 0 then
    machine:refuse("the result is a boolean, but the items are %s: name the result type in the \z
      call", role.result.name)
  end
  return stores.code(machine, result, role.result, role.is_strict and "strict" or "converted",
    "the result")
end

-- The most turns that the loops can take, in all.
local function most_steps(list)
  local steps = 0
  for _, statement in ipairs(list) do
    local inner = most_steps(statement.body or {})
    local turns = statement.kind == "loop" and (statement.turns or math.huge)
    steps = steps + (turns and turns * (1 + inner) or inner)
  end
  return steps
end

local function polished(machine)
  local counts_steps = most_steps(machine.code) > MOST_STEPS
  local code = tidy.filter(machine.code, function(statement)
    if statement.kind == "refuse" then
      refusal.raise("compile", statement.message)
    end
    return counts_steps or statement.kind ~= "step"
  end)
  for _ = 1, 2 do -- each makes room for the other
    code = tidy.expressions(code, machine.variables)
    structure.restore(code)
  end
  return tidy.expressions(code, machine.variables)
end

---Raises a refusal if it cannot be done.
---@param role gpuprim.translate.Role
---@return gpuprim.translate.Plan
---@return any[] found the values of its captures
return function(closure, body, role)
  local machine = Machine.new()
  machine.captures, machine.found, machine.steps_from = { {} }, { closure }, {}
  machine.may_write, machine.spent = role.signature == "statements", 0
  local function finish(results)
    machine:emit { kind = "return", text = role.result and result_code(machine, role, results[1]) }
    machine:end_path()
  end
  execute.call(machine, outside.closure(body, 1).fixed, arguments_of(machine, role), finish)
  assert(#machine.edges == 0, "a jump leads nowhere")

  local source, parameters, messages = render(polished(machine), machine.variables, role.result)
  if #source > LONGEST_SOURCE then
    local prototype = bodies.prototype(body)
    local place = ("%s:%s: "):format(prototype.file, prototype.lines[1] or "?")
    refusal.raise("compile", place .. "the translation is past the limit of 256 KiB")
  end
  return { role = role, source = source, parameters = parameters, captures = machine.captures,
    messages = #messages > 0 and table.concat(messages, "\0") or nil }, machine.found
end
