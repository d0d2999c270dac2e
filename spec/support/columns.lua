-- The inputs that primitives take. Each function gets a kind, a generator and a nominal length,
-- and gives a Lua array, then its item type where that is not the kind's.
local gp = require "gpuprim"
local random = require "spec.support.random"
local reference = require "spec.support.reference"

local columns = {}

function columns.items(kind, rng, n)
  local items, draw = {}, kind.draw
  for k = 1, n do
    items[k] = draw(rng)
  end
  return items
end

--- Items that each occur a few times, also in other tied columns.
function columns.tied(kind, rng, n)
  return rng:picks(n, columns.items(kind, random.new(0), n // 4 + 2))
end

function columns.sorted(kind, rng, n)
  return reference.sort(columns.tied(kind, rng, n), kind.order)
end

function columns.runs(kind, rng, n)
  return rng:runs(n, function() return kind.draw(rng) end)
end

--- From 0 to 120, which every number type holds.
function columns.samples(_, rng, n)
  return rng:integers(n, 0, 120)
end

function columns.flags(_, rng, n)
  return rng:picks(n, { 0, 0, 1, 128 }), gp.u8
end

--- Mostly a few, now and then none for long, or very many.
function columns.repeats(_, rng, n)
  local repeats = rng:runs(n, function() return rng:pick { 0, 0, 1, 1, 2, 3 } end)
  if n > 0 then
    repeats[rng:integer(1, n)] = n
  end
  return repeats, gp.i32
end

--- Segments that leave a few items out at each end.
function columns.offsets(_, rng, n)
  local margin = math.min(n // 4, 3)
  return rng:offsets(rng:integer(0, margin), n - rng:integer(0, margin)), gp.i32
end

-- The second input of a merge or search has a length of its own.
for _, name in ipairs { "items", "tied", "sorted" } do
  columns["other_" .. name] = function(kind, rng, n)
    return columns[name](kind, rng, n * 2 // 3)
  end
end

return columns
