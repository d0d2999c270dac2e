-- What a function reads from outside itself: upvalues, globals, and fields of the tables among
-- those. Each is reached by a step from an earlier one, starting at the function. A translation
-- serves again wherever the same steps find the same kinds; numbers and buffers are then its
-- parameters.
local bodies = require "gpuprim.translate.bodies"
local control = require "gpuprim.translate.control"

local captures = {}

---A step from the capture numbered `from`: to an upvalue, to a key, or else to a length.
---@class gpuprim.translate.Capture
---@field from integer
---@field upvalue? integer
---@field key? any
---@field kind string
---@field detail any whatever else the code depends on

local upvalue_of, metatable_of, inspect_view, builtins

---@param host table the functions of plugin/bind/functions.c
---@param known table<function, any> the C functions that can be translated
function captures.look_with(host, known)
  upvalue_of, metatable_of, inspect_view, builtins = host.upvalue, host.metatable, host.view, known
end

local UNSTEADY = {} -- stands for a field whose __index raises, or gives something else each time

local function index(table, key) return table[key] end

-- Sandboxes and classes keep globals and methods behind __index, so it is followed.
local function field_of(table, key)
  local value = rawget(table, key)
  if value ~= nil or not metatable_of(table) then
    return value
  end
  local finished, first = pcall(index, table, key)
  local finished_again, second = pcall(index, table, key)
  if finished ~= finished_again then -- the host's interruption, and not the table's own error
    error(finished and second or first, 0)
  elseif finished and rawequal(first, second) then
    return first
  end
  return UNSTEADY
end

local function follow(step, from)
  if step.upvalue then
    return (upvalue_of(from, step.upvalue))
  elseif step.key ~= nil then
    return field_of(from, step.key)
  end
  return rawlen(from)
end

local function classify(step, value)
  local kind = type(value)
  if kind == "number" then
    return math.type(value), not step.upvalue and step.key == nil and value or nil
  elseif kind == "string" then
    return kind, value
  elseif kind == "table" then
    return rawequal(value, UNSTEADY) and "unsteady" or kind, metatable_of(value) ~= nil
  elseif kind == "function" then
    local body = not builtins[value] and bodies.of(value)
    return body and kind or "C function", body or builtins[value]
  end
  local view, item_type = inspect_view(value)
  return view or kind, item_type
end

---Takes a step, and adds it to `list` and what it finds to `found`. Both start at 2.
---@param step table
---@return gpuprim.translate.Capture
function captures.add(list, found, step)
  local number = #list + 1
  found[number] = follow(step, found[step.from])
  step.kind, step.detail = classify(step, found[number])
  list[number] = step
  return step
end

---What the steps of `list` find from `closure`, if all is as it was.
---@param list gpuprim.translate.Capture[]
---@return any[]?
function captures.match(list, closure)
  local found = { closure }
  for number = 2, #list do
    local step = list[number]
    local value = follow(step, found[step.from])
    local kind, detail = classify(step, value)
    if kind ~= step.kind or detail ~= step.detail then
      return nil
    end
    found[number] = value
  end
  return found
end

-- Lists the steps that a function spells out, as in `scene.heights`, with no regard to types.
local function list_mentions(prototype, upvalues, list)
  local held = {}
  local function step_of(operand)
    return type(operand) == "number" and held[operand] or type(operand) == "table"
      and operand.upvalue and upvalues[operand.upvalue]
  end
  for _, instruction in ipairs(prototype.instructions) do
    local from, key = step_of(instruction.inputs[1]), instruction.inputs[2]
    if from and instruction.op == "index" and type(key) == "table" then
      table.insert(list, { from = from, key = key.constant })
      held[instruction.to] = #list
    elseif instruction.to then
      held[instruction.to] = instruction.op == "move" and from
    end
    if instruction.child then
      local inherited = {}
      for number, upvalue in pairs(instruction.child.upvalues) do
        inherited[number] = (upvalue.is_register and held or upvalues)[upvalue.index]
      end
      list_mentions(control.analyse(instruction.child), inherited, list)
    end
  end
end

local function mentions_of(body)
  if not body.mentions then
    local prototype, list, upvalues = bodies.prototype(body), { {} }, {}
    while prototype.upvalues[#list - 1] do
      upvalues[#list - 1] = #list + 1
      table.insert(list, { from = 1, upvalue = #list })
    end
    list_mentions(prototype, upvalues, list)
    body.mentions = list
  end
  return body.mentions
end

---A buffer that a function names, or one that it calls does.
---@param closure function
---@param seen? table<function, true>
---@return userdata?
function captures.first_buffer(closure, seen)
  local body = not builtins[closure] and bodies.of(closure)
  local list = body and mentions_of(body) or {}
  local found = { closure } ---@type any[]
  for number = 2, #list do
    local step = list[number]
    local from = found[step.from]
    local value = (step.upvalue or type(from) == "table") and follow(step, from)
    found[number] = value
    if type(value) == "function" and not builtins[value] and not (seen and seen[value]) then
      seen = seen or {}
      seen[value] = true
      value = captures.first_buffer(value, seen)
    end
    if type(value) == "userdata" and inspect_view(value) == "buffer" then
      return value
    end
  end
  return nil
end

return captures
