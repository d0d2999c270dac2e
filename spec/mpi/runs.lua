local gp = require "gpuprim"
local arrays = require "spec.support.arrays"
local expect = require "spec.support.expect"
local parts = require "spec.mpi.parts"
local reference = require "spec.support.reference"

local world = parts.world

-- Short runs, long ones, and one that passes through every rank.
local function each_keys(check)
  parts.each(function(split, generator)
    local function draw() return generator:integer(1, 3) end
    check(split, generator:runs(split.n, draw), generator)
    check(split, reference.sort(arrays.build(split.n, draw)), generator)
    check(split, arrays.filled(split.n, 7), generator)
  end)
end

describe("world:unique", function()
  it("gives a run to the rank where it starts", function()
    each_keys(function(split, keys)
      expect.same(split:runs_of(reference.unique(keys), reference.run_offsets(keys)),
        world:unique(split:buffer("i32", keys)), split.name)
    end)
  end)

  it("gives equal its neighbours in order", function()
    local function rises(a, b) return a < b end
    each_keys(function(split, keys)
      expect.same(split:runs_of(reference.unique(keys, rises), reference.run_offsets(keys, rises)),
        world:unique(split:buffer("i32", keys), { equal = "a < b" }), split.name)
    end)
  end)

  it("takes out, count and needed", function()
    local x = gp.buffer("i32", { 0, 1, 1, 2, 0 })
    local own = world.rank == 0 and { 0, 1, 2, 0 } or { 1, 2, 0 }
    local count, needed = gp.buffer("i32", 1), gp.buffer("i32", 1)
    local short = world:unique(x, { out = gp.empty("i32", 2), count = count, needed = needed })
    expect.same({ arrays.slice(own, 1, 2), { 2 }, { #own } }, { short, count, needed })

    expect.error("argument", function() world:unique(x, { out = x:slice(1, 3) }) end,
      "on rank 0: out has room for 3 items")
    expect.same({ 0, 1, 1, 2, 0 }, x)
    expect.same(own, world:unique(x, { out = x }))
  end)
end)

describe("world:reduce_by_key", function()
  it("folds a run in order over all its ranks, from one init", function()
    local init = { m = 3, c = 5 }
    each_keys(function(split, keys, generator)
      local values, offsets = parts.affines(generator, split.n), reference.run_offsets(keys)
      local totals = reference.segmented_reduce(values, offsets, parts.compose, init)
      expect.same(
        { split:runs_of(reference.unique(keys), offsets), split:runs_of(totals, offsets) },
        { world:reduce_by_key(split:buffer("i32", keys), split:buffer(parts.Affine, values),
          parts.COMPOSE, { init = init }) }, split.name)
    end)
  end)

  it("rounds an exact sum once", function()
    local items = arrays.filled(3 * world.size, 1.0)
    items[1], items[#items] = 2.0 ^ 100, -2.0 ^ 100
    local values = parts.split { 3, 3, 3, 3 }:buffer("f32", items)
    local _, totals = world:reduce_by_key(gp.buffer("i32", 3), values, { exact = true })
    expect.same(world.rank == 0 and { #items - 2.0 } or {}, totals)
  end)
end)
