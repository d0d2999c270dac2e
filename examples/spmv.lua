-- A sparse matrix (compressed rows) times a vector. Most rows are short or empty and a few are
-- long; the segmented reduction shares the work evenly all the same.
local gp = require "gpuprim"

local SIZE = 20000

math.randomseed(1)
local offsets, columns, entries, vector = { 0 }, {}, {}, {}
for row = 1, SIZE do
  for _ = 2, math.floor(SIZE / math.random(SIZE)) do
    columns[#columns + 1] = math.random(SIZE)
    entries[#columns] = math.random() - 0.5
  end
  offsets[row + 1], vector[row] = #columns, math.random()
end

-- The gather is a view: it happens inside the reduction, and takes no memory.
local factors = gp.buffer("f64", vector):gather(columns)
local product = gp.buffer("f64", entries):dot(factors, { offsets = offsets })

print(("%d rows, %d entries, on %s: the product's norm is %.6f")
  :format(SIZE, #entries, gp.device().name, math.sqrt(product:dot(product))))

-- The same in plain Lua, which adds in another order.
assert(#product == SIZE, "wrong number of rows")
for row, actual in ipairs(product:totable()) do
  local expected = 0
  for k = offsets[row] + 1, offsets[row + 1] do
    expected = expected + entries[k] * vector[columns[k]]
  end
  assert(math.abs(actual - expected) < 1e-9, "wrong result in row " .. row)
end
