-- Buffers and slices beside a plain-Lua picture of what they must hold.
local arrays = require "spec.support.arrays"
local expect = require "spec.support.expect"

-- A handle has its `object`, and `length` items of a `memory` after the first `offset`.
local Handle = {}
Handle.__index = Handle

local model = {}

--- A handle that owns its memory.
function model.buffer(object, values)
  local memory = { values = arrays.slice(values, 1) }
  return setmetatable({ object = object, memory = memory, offset = 0, length = #values,
    owner = true }, Handle)
end

function Handle:slice(first, last)
  return setmetatable({ object = self.object:slice(first, last), memory = self.memory,
    offset = self.offset + first - 1, length = last - first + 1 }, Handle)
end

function Handle:values()
  return arrays.slice(self.memory.values, self.offset + 1, self.offset + self.length)
end

--- Notes that the device has been told to write `values` from position `first` on.
function Handle:wrote(values, first)
  table.move(values, 1, #values, self.offset + (first or 1), self.memory.values)
end

function Handle:free()
  self.object:free()
  self.dropped = true
  self.memory.freed = self.memory.freed or self.owner
end

function Handle:is_alive()
  return not self.dropped and not self.memory.freed
end

function Handle:overlaps(other)
  return self.memory == other.memory
    and math.max(self.offset, other.offset)
      < math.min(self.offset + self.length, other.offset + other.length)
end

function Handle:check()
  if self:is_alive() then
    expect.same(self:values(), self.object, "items")
  else
    expect.error("state", function() return self.object:totable() end)
  end
end

return model
