local gp = require "gpuprim"
local arrays = require "spec.support.arrays"
local expect = require "spec.support.expect"
local parts = require "spec.mpi.parts"
local rational = require "spec.support.rational"
local reference = require "spec.support.reference"

local world, Affine, COMPOSE, compose = parts.world, parts.Affine, parts.COMPOSE, parts.compose
local INIT = { m = 3, c = 5 }

local function add(a, b) return a + b end

-- Huge ones that cancel lie far apart, so each rank's own total is of no use once it is rounded.
local function cancelling(generator, n)
  local items = generator:numbers("f32", n)
  for k = 1, math.min(n // 2, 3) do
    items[k], items[n + 1 - k] = 2.0 ^ 127, -2.0 ^ 127
  end
  return items
end

describe("world:reduce", function()
  it("keeps its operands in order, and applies init once", function()
    parts.each(function(split, generator)
      local items = parts.affines(generator, split.n)
      local x = split:buffer(Affine, items)
      expect.same(reference.reduce(items, compose), world:reduce(x, COMPOSE), split.name)
      local out = gp.buffer(Affine, 1)
      assert.equal(out, world:reduce(x, COMPOSE, { init = INIT, out = out }))
      expect.same({ reference.reduce(items, compose, INIT) }, out, split.name)
    end)
  end)

  it("widens a sum, and knows min and max by name", function()
    parts.each(function(split, generator)
      local items = generator:numbers("i32", split.n)
      local x = split:buffer("i32", items)
      expect.same(reference.reduce(items, add, 0), world:sum(x), split.name)
      expect.same(reference.reduce(items, add, 7), world:reduce(x, { init = 7 }), split.name)
      expect.same(reference.reduce(items, math.min), world:min(x), split.name)
      expect.same(reference.reduce(items, math.max), world:max(x), split.name)
    end)
  end)

  it("follows a count on the device", function()
    local x = gp.buffer("i32", { 1, 20, 300, 4000 }):first(gp.buffer("i32", { world.rank }))
    expect.same(({ 0, 1, 22, 343 })[world.size], world:sum(x))
  end)

  it("gives an exact sum the same bits however it is split", function()
    parts.each(function(split, generator)
      local items, total = cancelling(generator, split.n), rational.zero()
      arrays.map(items, function(item) total:add(item) end)
      expect.same(total:round "f32", world:sum(split:buffer("f32", items), { exact = true }),
        split.name)
    end)
  end)

  it("gives a total for each segment of the whole array", function()
    parts.each(function(split, generator)
      local items = generator:numbers("i32", split.n)
      local x = split:buffer("i32", items)
      local offsets = generator:offsets(split.n // 9, split.n - split.n // 7)
      expect.same(reference.segmented_reduce(items, offsets, add, 2),
        world:sum(x, { offsets = offsets, init = 2 }), split.name)
      local even = arrays.build((split.n + 699) // 700 + 1,
        function(k) return math.min(700 * (k - 1), split.n) end)
      expect.same(reference.segmented_reduce(items, even, add, 0), world:sum(x, { offsets = 700 }),
        split.name)
    end)
  end)
end)

describe("world:count", function()
  it("shows its test the offsets in the whole array", function()
    parts.each(function(split, generator)
      local items = generator:integers(split.n, 0, 3)
      local x = split:buffer("i32", items)
      expect.same(#reference.select(items, function(item, k) return item == (k - 1) % 3 end),
        world:count(x, "x == i % 3"), split.name)
      expect.same(#reference.select(items, function(item) return item ~= 0 end), world:count(x),
        split.name)
    end)
  end)
end)

describe("world:scan", function()
  it("gives this rank's part of the whole scan", function()
    parts.each(function(split, generator)
      local items = parts.affines(generator, split.n)
      local x = split:buffer(Affine, items)
      expect.same(split:of(reference.scan(items, compose)), world:scan(x, COMPOSE), split.name)
      assert.equal(x, world:scan(x, COMPOSE, { exclusive = true, init = INIT, out = x }))
      expect.same(split:of(reference.scan(items, compose, { exclusive = true, init = INIT })), x,
        split.name)
    end)
  end)

  it("rounds an exact sum once", function()
    parts.each(function(split, generator)
      local items, total = cancelling(generator, split.n), rational.zero()
      if split.n <= 2000 then
        local running = arrays.map(items, function(item)
          total:add(item)
          return total:round "f32"
        end)
        expect.same(split:of(running), world:scan(split:buffer("f32", items), { exact = true }),
          split.name)
      end
    end)
  end)
end)

describe("world:histogram", function()
  it("counts the whole array", function()
    parts.each(function(split, generator)
      local items = generator:integers(split.n, -10, 110)
      expect.same(reference.histogram(items, 7, 0, 100),
        world:histogram(split:buffer("i32", items), { bins = 7, range = { 0, 100 } }), split.name)
    end)
  end)

  it("takes its range from the finite items of all ranks", function()
    parts.each(function(split, generator)
      local items = generator:picks(split.n, { 1.5, 2.5, 7.5, math.huge, -math.huge, 0 / 0 })
      if split.n > 1 then
        items[1], items[split.n] = 8.0, 0.0
        local counts = reference.histogram(items, 8, 0, 8)
        counts[8] = counts[8] + 1 -- as the greatest is included
        expect.same(counts, world:histogram(split:buffer("f32", items), { bins = 8 }), split.name)
      end
    end)
  end)

  it("adds weights as floats if any rank has one", function()
    local is_last = world.rank == world.size - 1
    local sums = world:histogram(gp.buffer("i32", { 0, 1 }),
      { bins = 2, range = { 0, 2 }, weights = { 3, is_last and 0.5 or 1 } })
    expect.same({ 3.0 * world.size, world.size - 0.5 }, sums)
  end)
end)
