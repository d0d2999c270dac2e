-- Seeded inputs that are the same on every machine. Generators do not share state.
local arrays = require "spec.support.arrays"
local numbers = require "spec.support.numbers"

local Generator = {}
Generator.__index = Generator

local random = {}

function random.new(seed)
  return setmetatable({ state = seed }, Generator)
end

--- 64 random bits, by splitmix64.
function Generator:bits()
  local z = self.state + 0x9e3779b97f4a7c15
  self.state = z
  z = (z ~ z >> 30) * 0xbf58476d1ce4e5b9
  z = (z ~ z >> 27) * 0x94d049bb133111eb
  return z ~ z >> 31
end

--- From `least` to `greatest`, both included.
function Generator:integer(least, greatest)
  return least + (self:bits() >> 1) % (greatest - least + 1)
end

--- In [0, 1).
function Generator:float()
  return (self:bits() >> 11) * 2 ^ -53
end

function Generator:pick(choices)
  return choices[self:integer(1, #choices)]
end

--- Any value of an integer type, or a finite float of either sign and of many magnitudes.
function Generator:number(type)
  if type == "bool" then
    return self:bits() < 0
  elseif numbers.is_float(type) then
    return numbers.round(type, (self:float() - 0.5) * 2.0 ^ self:integer(-12, 12))
  end
  return numbers.wrap(type, self:bits())
end

function Generator:numbers(type, n)
  return arrays.build(n, function() return self:number(type) end)
end

function Generator:integers(n, least, greatest)
  return arrays.build(n, function() return self:integer(least, greatest) end)
end

function Generator:picks(n, choices)
  return arrays.build(n, function() return self:pick(choices) end)
end

local AWKWARD_FLOATS = { numbers.NAN, numbers.NEGATIVE_NAN, math.huge, -math.huge, 0.0, -0.0 }

--- Floats of which a third are NaNs, infinities and zeros, of either sign.
function Generator:awkward_floats(type, n)
  return arrays.build(n, function()
    return self:integer(1, 3) == 1 and self:pick(AWKWARD_FLOATS) or self:number(type)
  end)
end

function Generator:permutation(n)
  local positions = arrays.positions(n)
  for k = n, 2, -1 do
    local other = self:integer(1, k)
    positions[k], positions[other] = positions[other], positions[k]
  end
  return positions
end

--- The size of a run or segment among `n` items: mostly a few items, now and then several tiles.
function Generator:span(n)
  local odds = self:integer(1, 1000)
  local longest = odds <= 2 and n // 2 or odds <= 40 and 300 or 5
  return self:integer(0, longest)
end

--- `n` items in runs of mixed sizes; `draw` gives the item of each run.
function Generator:runs(n, draw)
  local items = {}
  while #items < n do
    local item = draw()
    for k = #items + 1, math.min(#items + self:span(n), n) do
      items[k] = item
    end
  end
  return items
end

--- Offsets from `first` to `last`. `span` gives each segment's size; by default they are mixed,
--- and some are empty.
function Generator:offsets(first, last, span)
  local offsets = { first }
  repeat
    local size = span and span() or self:span(last - first)
    offsets[#offsets + 1] = math.min(offsets[#offsets] + size, last)
  until offsets[#offsets] == last
  return offsets
end

return random
