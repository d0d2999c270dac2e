local gp = require "gpuprim"
local arrays = require "spec.support.arrays"
local expect = require "spec.support.expect"
local lengths = require "spec.support.lengths"
local numbers = require "spec.support.numbers"
local random = require "spec.support.random"
local reference = require "spec.support.reference"

local N, NAN, INFINITY = lengths.several_tiles, numbers.NAN, math.huge

local function histogram(type, values, bins, low, high)
  return gp.buffer(type, values):histogram { bins = bins, range = low and { low, high } }
end

describe("a histogram of integers", function()
  it("has half-open bins, the last too", function()
    expect.same({ 1, 2, 0, 1, 1, 0, 1 }, histogram("u32", { 0, 2, 3, 6, 7, 11, 12 }, 7, 0, 12))
  end)

  it("is exact for any bins and range, and compiles nothing for them", function()
    local rng, compiles = random.new(1), nil
    for _ = 1, 100 do
      local low = rng:integer(-100, 1 << rng:integer(1, 31))
      local bins, high = rng:integer(1, 300), low + rng:integer(1, 1 << rng:integer(1, 31))
      -- The items either side of each edge are those that rounding would misplace.
      local values = arrays.build(3 * bins + 3, function(k)
        return (low + (k - 1) // 3 * (high - low) // bins + k % 3 - 1) & 0xffffffff
      end)
      expect.same(reference.histogram(values, bins, low, high),
        histogram("u32", values, bins, low, high), ("%d bins in [%d, %d)"):format(bins, low, high))
      compiles = compiles or gp.stats().compiles
    end
    assert.equal(compiles, gp.stats().compiles)
  end)

  it("takes few bins or very many #sanitize", function()
    local values = random.new(2):numbers("u32", N)
    for _, bins in ipairs { 1, 2, 256, 257, 4096, 12289, 60000, 300001 } do
      expect.same(reference.histogram(values, bins, 0, 1 << 32),
        histogram("u32", values, bins, 0, 1 << 32), bins .. " bins")
    end
  end)

  it("takes every sample in one bin", function()
    for _, bins in ipairs { 3, 256, 60000 } do
      local counts = gp.empty("u32", 200003):fill(2):histogram { bins = bins, range = { 0, bins } }
      expect.same(arrays.join({ 0, 0, 200003 }, arrays.filled(bins - 3, 0)), counts)
    end
  end)

  it("does not overflow the item type", function()
    local expected = arrays.filled(100, 0)
    expected[1], expected[51], expected[100] = 1, 1, 1
    expect.same(expected, histogram("i16", { -32768, 0, 32766, 32767 }, 100, -32768, 32767))
  end)

  it("takes bounds that do not fit the item type", function()
    local values = random.new(3):numbers("u8", N)
    expect.same(reference.histogram(values, 256, 0, 256), histogram("u8", values, 256, 0, 256))
    expect.same(reference.histogram(values, 7, -300, 1000), histogram("u8", values, 7, -300, 1000))
    expect.same({ 0, 0 }, histogram("u8", values, 2, 256, 1 << 40))
    expect.same({ 1, 2 }, histogram("u8", { 0, 1, 2, 2, 3 }, 2, 0.5, 2.5))
  end)

  it("is exact over 64 bits", function()
    local least, greatest = numbers.limits "i64"
    local third = least + 0x5555555555555555 -- exactly a third of the way
    expect.same({ 2, 2, 1 },
      histogram("i64", { least, third - 1, third, 0, greatest - 1, greatest }, 3, least, greatest))
    local big = 1 << 60
    expect.same({ 1, 1, 2 }, histogram("i64", { big, big + 1, big + 2, big + 2 }, 3, big, big + 3))
    expect.same({ 2, 2 }, histogram("u64", { 0, greatest, least, -1 }, 2, 0, 2 ^ 64))
  end)

  it("spans all items without `range`, the largest included", function()
    expect.same({ 2, 1, 3 }, histogram("u32", { 10, 11, 12, 14, 15, 16 }, 3))
    expect.same({ 0, 2, 0 }, histogram("u32", { 5, 5 }, 3))
    expect.same({ 0, 0 }, histogram("u32", {}, 2))
  end)

  it("overwrites `out`", function()
    local out = gp.buffer("i64", { 9, 9 })
    gp.buffer("u32", { 1 }):histogram { bins = 2, range = { 0, 2 }, out = out }
    expect.same({ 0, 1 }, out)
  end)
end)

describe("a histogram of floats", function()
  it("drops NaN and outliers, but not what lies just inside", function()
    local values = { NAN, -INFINITY, INFINITY, -2 ^ -149, -0.0, 0.25, 0.5, 1 - 2 ^ -24, 1 }
    expect.same({ 1, 1, 1, 1 }, histogram("f32", values, 4, 0, 1))
  end)

  it("agrees with plain Lua", function()
    local values = random.new(4):awkward_floats("f32", N)
    local shifted = arrays.map(values, function(v) return v * 1024 // 1 end)
    expect.same(reference.histogram(shifted, 96, -1024, 2048), histogram("f32", values, 96, -1, 2))
  end)

  it("places the f32s at every distance from an edge as their f64s", function()
    local rng = random.new(6)
    for _, case in ipairs { { 256, 0, 1 }, { 4096, -1, 2 }, { 1000, 0.1, 0.7 }, { 5000, -3, 4 },
      { 7, 1000.1, 1009 }, { 100, 1e7 + 0.3, 1e7 + 900 }, { 10, -1e-35, 1e-35 },
      { 3, -3e38, 3e38 } } do
      local bins, low, high = table.unpack(case)
      local values = arrays.build(20000, function()
        local place = rng:integer(0, bins) + rng:pick { -1, 1 } * 2 ^ (-24 * rng:float())
        return numbers.round("f32", low + place * (high - low) / bins)
      end)
      expect.same(histogram("f64", values, bins, low, high):totable(),
        histogram("f32", values, bins, low, high))
    end
  end)

  it("spans all finite items without `range`", function()
    expect.same({ 2, 2 }, histogram("f32", { NAN, -INFINITY, -1, 0, 1, 3, INFINITY }, 2))
    expect.same({ 0, 0 }, histogram("f32", { NAN, INFINITY }, 2))
  end)

  it("takes a range wider than the largest float", function()
    expect.same({ 1, 2 }, histogram("f64", { -1e308, 1e307, 1e308 }, 2, -1.5e308, 1.5e308))
  end)
end)

describe("a histogram with edges", function()
  it("has half-open bins between them #sanitize", function()
    local rng = random.new(5)
    local values = rng:integers(N, 0, 50000)
    for _, count in ipairs { 2, 10, 20000 } do
      local edges = reference.unique(reference.sort(rng:integers(count, -100, 49000)))
      local expected = reference.histogram_by_edges(values, edges)
      expect.same(expected, gp.buffer("u32", values):histogram { edges = edges })
      expect.same(expected, gp.buffer("u32", values):histogram { edges = gp.buffer("i64", edges) })
    end
  end)

  it("compares by value, and drops NaN", function()
    local x = gp.buffer("f32", { NAN, -INFINITY, 0.1, 1, 2, INFINITY })
    local just_above = numbers.round("f32", 0.1) + 2 ^ -50
    expect.same({ 2, 1, 1 }, x:histogram { edges = { -INFINITY, just_above, 2, INFINITY } })
  end)

  it("refuses edges that fall", function()
    local x = gp.buffer("u32", 3)
    expect.async_error(function() x:histogram { edges = { 0, 5, 4 } } end, "edges")
  end)
end)

describe("histogram", function()
  it("refuses options that make no bins", function()
    local BAD = {
      {}, { range = { 0, 1 } }, { bins = 0 }, { bins = 1.5 }, { edges = { 1 } },
      { bins = 2, edges = { 0, 1, 2 } }, { bins = 2, range = { 1, 1 } },
      { bins = 2, range = { 2, 1 } }, { bins = 2, range = { 0 } }, { bins = 2, range = { 0, NAN } },
      { bins = 2, range = { 0, INFINITY } },
    }
    for _, options in ipairs(BAD) do
      expect.error("argument", function() gp.buffer("u32", 3):histogram(options) end, "histogram")
    end
  end)
end)
