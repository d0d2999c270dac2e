-- Every rank draws the same whole array, and then takes its own part of it.
local gp = require "gpuprim"
local arrays = require "spec.support.arrays"
local random = require "spec.support.random"

local parts = { world = require("gpuprim.mpi").world() }
local rank, size = parts.world.rank, parts.world.size
gp.use(parts.world:device())

local Split = {}
Split.__index = Split

--- This rank's part of a Lua array.
function Split:of(items)
  return arrays.slice(items, self.offsets[rank + 1] + 1, self.offsets[rank + 2])
end

function Split:buffer(type, items)
  return gp.buffer(type, self:of(items))
end

--- Those of `results`, one for each run, whose run starts in this rank's part.
function Split:runs_of(results, run_offsets)
  local own = {}
  for k, result in ipairs(results) do
    local start = run_offsets[k]
    own[#own + 1] = self.offsets[rank + 1] <= start and start < self.offsets[rank + 2] and result
      or nil
  end
  return own
end

function parts.split(lengths)
  local offsets = { 0 }
  for k = 1, size do
    offsets[k + 1] = offsets[k] + lengths[k]
  end
  return setmetatable({ offsets = offsets, n = offsets[size + 1],
    name = "parts of " .. table.concat(lengths, ", ", 1, size) }, Split)
end

--- Even parts; uneven ones, some of several tiles; empty ones at the start, inside and at the end.
local LENGTHS = { { 500, 500, 500, 500 }, { 19001, 7, 3000, 1 }, { 0, 1, 0, 2 }, { 40, 0, 0, 9 },
  { 1, 1, 1, 1 }, { 0, 0, 2500, 0 }, { 0, 0, 0, 0 } }

--- Calls `check(split, generator)` for each way to split.
function parts.each(check)
  for seed, lengths in ipairs(LENGTHS) do
    check(parts.split(lengths), random.new(seed))
  end
end

-- Composing these maps does not commute, so any swap of operands shows.
parts.Affine = gp.struct("Affine", { { "m", "u32" }, { "c", "u32" } })
parts.COMPOSE = "{ a.m * b.m, a.c * b.m + b.c }"

function parts.compose(a, b)
  return { m = a.m * b.m & 0xffffffff, c = a.c * b.m + b.c & 0xffffffff }
end

function parts.affines(generator, n)
  return arrays.build(n, function()
    return { m = generator:number "u32" | 1, c = generator:number "u32" }
  end)
end

return parts
