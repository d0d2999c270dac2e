-- One translation, from start to end: a function in a role, to the plan of an operator.
local Machine = require "gpuprim.translate.machine"
local arguments_of = require "gpuprim.translate.arguments"
local bodies = require "gpuprim.translate.bodies"
local execute = require "gpuprim.translate.execute"
local outside = require "gpuprim.translate.outside"
local refusal = require "gpuprim.translate.refusal"
local render = require "gpuprim.translate.render"
local rows = require "gpuprim.translate.rows"
local stores = require "gpuprim.translate.stores"
local structure = require "gpuprim.translate.structure"
local tidy = require "gpuprim.translate.tidy"
local values = require "gpuprim.translate.values"

---@class gpuprim.translate.Role
---@field signature "binary"|"unary"|"statements"|"emitting"|"cells"|"stencil"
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
    local helper = statement.helper
    if helper then
      helper.steps = helper.steps or most_steps(helper.code)
    end
    local inner = helper and helper.steps or most_steps(statement.body or {})
    local turns = statement.kind == "loop" and (statement.turns or math.huge)
    steps = steps + (turns and turns * (1 + inner) or inner)
  end
  return steps
end

local function polished(machine, code, counts_steps)
  code = tidy.filter(code, function(statement)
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

-- Adds those that `code` calls to `list`, each after those that it calls itself.
local function list_helpers(code, list)
  tidy.walk(code, function(statement)
    local helper = statement.helper
    if helper and not list[helper] then
      list[helper] = true
      table.insert(list_helpers(helper.code, list), helper)
    end
  end)
  return list
end

local function make_plan(machine, closure, body, role)
  machine.captures, machine.found, machine.steps_from = { {} }, { closure }, {}
  machine.may_write = role.signature == "statements" or role.signature == "cells"
  local result = role.signature ~= "emitting" and role.result or nil
  local function finish(results)
    machine:emit { kind = "return", text = result and result_code(machine, role, results[1]) }
    machine:end_path()
  end
  execute.call(machine, outside.closure(body, 1).fixed, arguments_of(machine, role), finish)
  assert(#machine.edges == 0, "a jump leads nowhere")

  local counts_steps = most_steps(machine.code) > MOST_STEPS
  local code = polished(machine, machine.code, counts_steps)
  local helpers = list_helpers(code, {})
  for _, helper in ipairs(helpers) do
    helper.code = polished(machine, helper.code, counts_steps)
  end
  local source, parameters, messages = render(code, helpers, machine.variables, result)
  if #source > LONGEST_SOURCE then
    local prototype = bodies.prototype(body)
    local place = ("%s:%s: "):format(prototype.file, prototype.lines[1] or "?")
    refusal.raise("compile", place .. "the translation is past the limit of 256 KiB")
  end
  return { role = role, source = source, parameters = parameters, captures = machine.captures,
    messages = #messages > 0 and table.concat(messages, "\0") or nil }, machine.found
end

---Raises a refusal if it cannot be done. The way that gives the least code is tried first.
---@param role gpuprim.translate.Role
---@return gpuprim.translate.Plan
---@return any[] found the values of its captures
return function(closure, body, role)
  local way = { has_helpers = true, follows_rows = false }
  while true do
    local machine = Machine.new(way)
    local is_made, plan, found = pcall(make_plan, machine, closure, body, role)
    if is_made then
      return plan, found
    end
    local kind, message = refusal.read(plan)
    if not way.follows_rows and message:find(rows.REFUSAL, 1, true) then
      way = { has_helpers = true, follows_rows = true }
    elseif way.has_helpers and next(machine.helpers) then -- a helper hides what is constant
      way.has_helpers = false
    else
      refusal.raise(kind, message)
    end
  end
end
