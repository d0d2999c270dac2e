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

local take_step

---@param readers table the functions of plugin/bind/captures.c
function captures.read_with(readers) take_step = readers.take_step end

---Takes a step, and adds it to `list` and what it finds to `found`. Both start at 2.
---@param step table
---@return gpuprim.translate.Capture
function captures.add(list, found, step)
  local number = #list + 1
  found[number], step.detail, step.kind = take_step(step, found[step.from])
  list[number] = step
  return step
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

---The steps by which to look for a buffer among a function's captures.
---@param closure function
---@return table[]
function captures.mentions_of(closure)
  local body = bodies.of(closure)
  if body and not body.mentions then
    local prototype, list, upvalues = bodies.prototype(body), { {} }, {}
    while prototype.upvalues[#list - 1] do
      upvalues[#list - 1] = #list + 1
      table.insert(list, { from = 1, upvalue = #list })
    end
    list_mentions(prototype, upvalues, list)
    body.mentions = list
  end
  return body and body.mentions or {}
end

return captures
