-- What can be known of a function without its types: its loops, and its live registers.
local instructions = require "gpuprim.translate.instructions"

local control = {}

-- The first instruction of each loop gets `loop_end`. Loops that `goto` has made overlap are
-- stretched until they nest.
local function find_loops(list)
  for pc, instruction in ipairs(list) do
    if instruction.jump then
      list[instruction.jump].is_target = true
      if instruction.jump <= pc then
        list[instruction.jump].loop_end, list[pc + 1].is_target = pc, true
      end
    end
  end
  for first = #list, 1, -1 do
    local head, pc = list[first], first
    while head.loop_end and pc <= head.loop_end do
      head.loop_end = math.max(head.loop_end, list[pc].loop_end or 0)
      pc = pc + 1
    end
    for before = 1, head.loop_end and first - 1 or 0 do
      local jump = list[before].jump or 0
      list[before].enters_loop = list[before].enters_loop or first < jump and jump <= head.loop_end
    end
  end
end

-- Gives whether any register was new to `live`.
local function add_live(live, later, instruction)
  local grew = false
  local first = instruction.to or math.huge
  local last = instruction.count and first + instruction.count - 1 or math.huge
  for register in pairs(later.live) do
    if not live[register] and (register < first or register > last) then
      live[register], grew = true, true
    end
  end
  return grew
end

-- Each instruction gets `live`: the registers that it, or one after it, may read.
local function find_live_registers(list)
  for _, instruction in ipairs(list) do
    instruction.live = {}
    for _, input in ipairs(instruction.inputs) do
      if type(input) == "number" then
        instruction.live[input] = true
      end
    end
  end
  repeat
    local grew = false
    for pc = #list, 1, -1 do
      local instruction = list[pc]
      if instruction.jump then
        local writes = instruction.keeps and { to = instruction.keeps, count = 1 } or instruction
        grew = add_live(instruction.live, list[instruction.jump], writes) or grew
      end
      if not instruction.ends and list[pc + 1] then
        grew = add_live(instruction.live, list[pc + 1], instruction) or grew
      end
    end
  until not grew
end

---Gives a prototype its `instructions` and `shared`, once.
---@param prototype gpuprim.translate.Prototype
---@return gpuprim.translate.Prototype
function control.analyse(prototype)
  if not prototype.instructions then
    local list, shared = instructions.of(prototype), {}
    find_loops(list)
    find_live_registers(list)
    for _, child in pairs(prototype.children) do
      for _, upvalue in pairs(child.upvalues) do
        shared[upvalue.index] = shared[upvalue.index] or upvalue.is_register
      end
    end
    prototype.shared, prototype.instructions = shared, list
  end
  return prototype
end

return control
