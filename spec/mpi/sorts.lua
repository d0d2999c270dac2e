local gp = require "gpuprim"
local arrays = require "spec.support.arrays"
local expect = require "spec.support.expect"
local numbers = require "spec.support.numbers"
local parts = require "spec.mpi.parts"
local random = require "spec.support.random"
local reference = require "spec.support.reference"
local transport = require "gpuprim.mpi.transport"

local world = parts.world

describe("world:sort", function()
  it("gives each rank as many items as it gave", function()
    parts.each(function(split, generator)
      local items = generator:numbers("i32", split.n)
      local x = split:buffer("i32", items)
      expect.same(split:of(reference.sort(items)), world:sort(x), split.name)
      expect.same(split:of(items), x, split.name)
      assert.equal(x, world:sort(x, { out = x, descending = true }))
      expect.same(split:of(reference.sort(items, reference.reversed())), x, split.name)
    end)
  end)

  it("is stable, whatever the keys", function()
    parts.each(function(split, generator)
      local positions = arrays.positions(split.n)
      local values = split:buffer("i32", positions)
      for _, keys in ipairs { arrays.filled(split.n, 1), generator:integers(split.n, 1, 3),
        positions, arrays.reverse(positions) } do
        local sorted, moved = reference.sort_by_key(keys, positions)
        expect.same({ split:of(sorted), split:of(moved) },
          { world:sort_by_key(split:buffer("i32", keys), values) }, split.name)
      end
    end)
  end)

  it("orders floats as a plain sort does", function()
    parts.each(function(split, generator)
      local items = generator:awkward_floats("f32", split.n)
      expect.same(split:of(reference.sort(items, numbers.order "f32")),
        world:sort(split:buffer("f32", items)), split.name)
    end)
  end)

  it("takes less, and bits", function()
    local function by_digit(a, b) return a % 8 < b % 8 end
    parts.each(function(split, generator)
      local items = generator:integers(split.n, 0, 1 << 20)
      local x, sorted = split:buffer("i32", items), split:of(reference.sort(items, by_digit))
      expect.same(sorted, world:sort(x, { less = "a % 8 < b % 8" }), split.name)
      expect.same(sorted, world:sort(x, { bits = { 0, 3 } }), split.name)
    end)
  end)

  it("takes fields and columns in by, each with its own direction", function()
    parts.each(function(split, generator)
      local column = generator:integers(split.n, 1, 5)
      local items = arrays.build(split.n,
        function(k) return { m = generator:integer(1, 4), c = k } end)
      local sorted = reference.sort(items, function(a, b)
        return a.m > b.m or a.m == b.m and column[a.c] < column[b.c]
      end)
      expect.same(split:of(sorted), world:sort(split:buffer(parts.Affine, items),
        { by = { "m", split:buffer("i32", column) }, descending = { true, false } }), split.name)
    end)
  end)

  it("loses no item to a less that is no order", function()
    local split = parts.split { 900, 900, 900, 900 }
    local items = random.new(1):integers(split.n, 0, 2)
    local is_sorted, result = pcall(world.sort, world, split:buffer("i32", items),
      { less = "(a + 1) % 3 == b" })
    if is_sorted then
      expect.same(reference.sort(items), reference.sort(world:allgather(result):totable()))
    else
      expect.same("argument", expect.kind_of(result))
    end
  end)

  it("sends its part once, and besides that only samples", function()
    local split, move, sent = parts.split { 50000, 50000, 50000, 50000 }, transport.move, {}
    local x = split:buffer("i32", random.new(1):numbers("i32", split.n))
    function transport.move(call, items, plan)
      sent[#sent + 1] = reference.reduce(plan.sent, function(a, b) return a + b end)
      return move(call, items, plan)
    end
    world:sort(x)
    transport.move = move
    expect.same(#x, table.remove(sent))
    assert.is_true(#sent <= 3 and math.max(0, table.unpack(sent)) <= 1024 * world.size)
  end)
end)

describe("world:exchange", function()
  it("gives the items sent here, by sender and then in order", function()
    parts.each(function(split, generator)
      local x = split:buffer("i32", arrays.positions(split.n))
      for _, ranks in ipairs { generator:integers(split.n, 0, world.size - 1),
        arrays.filled(split.n, world.size - 1) } do
        local arrivals = reference.select(arrays.positions(split.n),
          function(k) return ranks[k] == world.rank end)
        expect.same(arrivals, world:exchange(x, split:buffer("i32", ranks)), split.name)
      end
    end)
  end)

  it("takes the ranks as a Lua array", function()
    expect.same({ (world.rank - 1) % world.size },
      world:exchange(gp.buffer("i32", { world.rank }), { (world.rank + 1) % world.size }))
  end)
end)

describe("world:gather and world:allgather", function()
  it("give the whole array, on the part's device", function()
    parts.each(function(split, generator)
      local items, root = parts.affines(generator, split.n), world.size - 1
      local x = split:buffer(parts.Affine, items)
      local whole = world:allgather(x)
      expect.same(items, whole, split.name)
      assert.equal(x.device, whole.device)
      expect.same(world.rank == root and items or nil, world:gather(x, root), split.name)
      expect.same(world.rank == 0 and items or nil, world:gather(x), split.name)
    end)
  end)

  it("take views, and parts on devices of both kinds", function()
    local device = world.rank == 1 and gp.devices()[#gp.devices()] or gp.device()
    local x = gp.buffer("i32", { 2 * world.rank + 2, 2 * world.rank + 1 }, { device = device })
    local whole = world:allgather(x:reverse())
    expect.same(arrays.positions(2 * world.size), whole)
    assert.equal(device, whole.device)
    assert.equal(world:device(), gp.device())
  end)
end)
