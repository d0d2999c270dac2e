local gp = require "gpuprim"
local arrays = require "spec.support.arrays"
local device = require "spec.support.device"
local expect = require "spec.support.expect"
local kinds = require "spec.support.kinds"
local lengths = require "spec.support.lengths"
local random = require "spec.support.random"
local reference = require "spec.support.reference"

local words = kinds.words
local N = lengths.several_tiles
local less = kinds.usual.less

describe("merge is stable", function()
  -- Each side is { length, least, greatest }.
  local SIDES = {
    ["with an empty side"] = { { 0, 0, 0 }, { 5000, 0, 99 } },
    ["with one item against many"] = { { 1, 50, 50 }, { N, 0, 99 } },
    ["when the sides do not interleave"] = { { 20000, 0, 99 }, { 9000, 100, 199 } },
    ["when all keys are equal"] = { { 20000, 7, 7 }, { 9000, 7, 7 } },
  }
  for name, sides in pairs(SIDES) do
    it(name .. ", either way round and in both directions", function()
      local rng = random.new(1)
      for _, descending in ipairs { false, true } do
        local order = descending and reference.reversed() or nil
        local a = reference.sort(rng:integers(table.unpack(sides[1])), order)
        local b = reference.sort(rng:integers(table.unpack(sides[2])), order)
        local va, vb = rng:numbers("u32", #a), rng:numbers("u32", #b)
        for _ = 1, 2 do
          local options = { descending = descending }
          local expected = { reference.merge_by_key(a, va, b, vb, order) }
          expect.same(expected, { words(a):merge_by_key(words(va), words(b), words(vb), options) })
          expect.same(expected[1], words(a):merge(words(b), options))
          a, va, b, vb = b, vb, a, va
        end
      end
    end)
  end

  it("of bytes, wherever the two sides start and meet #sanitize", function()
    local rng, high = random.new(3), function(a, b) return a >> 4 < b >> 4 end
    for _, sizes in ipairs { { 0, 70 }, { 15, 17 }, { 32, 48 }, { 49, 31 }, { 9000, 200 },
      { 7001, 13000 } } do
      local a = reference.sort(rng:numbers("u8", sizes[1]), high)
      local b = reference.sort(rng:numbers("u8", sizes[2]), high)
      local shifted = gp.buffer("u8", arrays.join({ 0, 0, 0 }, b)):slice(4)
      expect.same(reference.merge(a, b, high),
        gp.buffer("u8", a):merge(shifted, { less = "a >> 4 < b >> 4" }))
    end
  end)

  it("with `less`", function()
    local rng = random.new(2)
    local a = reference.sort(rng:numbers("u32", N), less.lua)
    local b = reference.sort(rng:numbers("u32", 9000), less.lua)
    expect.same(reference.merge(a, b, less.lua), words(a):merge(words(b), { less = less.source }))
  end)
end)

describe("merge", function()
  it("refuses sides of different types", function()
    expect.error("argument", function() words(2):merge(gp.buffer("f32", 2)) end, "u32", "f32")
  end)

  it("of unsorted sides touches no stray memory #sanitize", function()
    local values = random.new(3):permutation(N)
    local finished, result = pcall(function()
      return words(values):slice(1, 9000):merge(words(values):slice(9001)):totable()
    end)
    assert.is_true(finished and #result == N or expect.kind_of(result) == "argument")
  end)
end)

describe("lower_bound and upper_bound", function()
  it("give where each needle would go, from 1 or from 0", function()
    local sorted, needles = words { 10, 20, 20, 30 }, words { 5, 20, 25, 30, 35 }
    expect.same({ 1, 2, 4, 4, 5 }, sorted:lower_bound(needles))
    expect.same({ 1, 4, 4, 5, 5 }, sorted:upper_bound(needles))
    expect.same({ 0, 1, 3, 3, 4 }, sorted:lower_bound(needles, { base = 0 }))
    expect.same({ 1, 1, 1, 1, 1 }, words(0):upper_bound(needles))
  end)

  it("take `less`, and give positions of `type`", function()
    local options = { less = "a > b", type = "u8" }
    local positions = words({ 30, 20, 20, 10 }):upper_bound(words { 20 }, options)
    expect.same({ "u8", { 4 } }, { positions.type.name, positions })
    expect.error("argument", function() words(255):upper_bound(words { 0 }, options) end, "u8")
  end)

  it("compare by value, whatever the needles' type", function()
    local sorted = words { 0, 2, 3, 0xffffffff }
    expect.same({ 1, 5, 2 }, sorted:lower_bound { -1, 1 << 32, 2 })
    expect.same({ 1, 3, 5, 5 }, sorted:lower_bound { -0.5, 2.5, 1e30, 0 / 0 })
  end)

  it("compare 64-bit values exactly", function()
    local big = 1 << 53
    local signed, unsigned = gp.buffer("i64", { -1, big, big + 1 }), gp.buffer("u64", { 0, -1 })
    expect.same({ 3 }, signed:upper_bound(gp.buffer("f64", { big })))
    expect.same({ 2, 4 }, signed:lower_bound(unsigned))
  end)

  it("take so many needles that they go in tiles, sorted or not #ci #sanitize", function()
    local n = (1 << 19) + 333
    local spread =
      "how == 0 ? uniform<u32>(2, i) % top : how == 1 ? i * top / n : i % 3000 + top / 2"
    for _, count in ipairs { 0, 100, 300000 } do
      local sorted = gp.range(0, count - 1):map("x / 2 * 3", "u32"):copy() -- 0, 0, 3, 3, ...
      for how = 0, 2 do
        local needles =
          gp.range(1, n):map({ spread, how = how, n = n, top = 2 * count + 9 }, "u32"):copy()
        local values = needles:totable()
        expect.same(arrays.map(values, function(x)
          return math.min((x + 2) // 3 * 2, count) + 1
        end), sorted:lower_bound(needles))
        expect.same(arrays.map(values, function(x) return math.min(x // 3 * 2 + 2, count) + 1 end),
          sorted:upper_bound(needles))
      end
    end
  end)

  it("take tiles of falling needles, and search a computed view for them #ci", function()
    local n = device.choose { gpu = 1 << 22, default = 1 << 19 } + 5
    local needles = gp.range(1, n):map({ "n - i", n = n }, "u32"):copy()
    expect.same(arrays.build(n, function(k) return (n - k + 3) // 3 + 1 end),
      gp.range(0, n):map("x * 3", "u32"):lower_bound(needles))
  end)

  it("take tiles of needles that are structs, among columns #ci #sanitize", function()
    local n, Point = (1 << 19) + 5, gp.struct("Point", { { "x", "u32" }, { "y", "u32" } })
    local function points(count, x)
      local at = gp.range(0, count - 1)
      return gp.zip({ x = at:map(x, "u32"):copy(), y = at:map("0", "u32"):copy() }, Point)
    end
    expect.same(arrays.build(n, function(k) return math.min((k + 1) // 3, 100000) + 1 end),
      points(100000, "3 * x"):lower_bound(points(n, "x"):copy(), { less = "a.x < b.x" }))
  end)

  it("search a view far longer than memory", function()
    local needles = arrays.build(100, function(k) return k * 10000000019 end)
    expect.same(needles, gp.range(1, 1 << 40):lower_bound(needles))
  end)
end)
