local gp = require "gpuprim"
local arrays = require "spec.support.arrays"
local expect = require "spec.support.expect"
local kinds = require "spec.support.kinds"
local lengths = require "spec.support.lengths"
local random = require "spec.support.random"
local reference = require "spec.support.reference"

local words = kinds.words
local N, INIT = lengths.several_tiles, 0x12345678
local combine, less = kinds.usual.combine, kinds.usual.less

local function even(size)
  return function(rng) return rng:offsets(0, N, function() return size end) end
end

local LAYOUTS = {
  ["one item each"] = even(1),
  ["four items each"] = even(4),
  ["33 items each"] = even(33),
  ["256 items each"] = even(256),
  ["512 items each"] = even(512),
  ["513 items each"] = even(513),
  ["4,096 items each"] = even(4096),
  ["one for all"] = even(N),
  ["no segment at all"] = function() return { 7 } end,
  ["a few in the middle"] = function() return { 20000, 20001, 20001, 20500 } end,
  ["up to 14 items, some empty"] = function(rng)
    return rng:offsets(3, N - 5, function() return rng:integer(0, 14) end)
  end,
  ["a power law"] = function(rng)
    return rng:offsets(0, N, function() return N // rng:integer(1, N) - 1 end)
  end,
  ["a crowd of short ones, and then long ones"] = function()
    return arrays.build(201, function(k) return math.floor(N * ((k - 1) / 200) ^ 8) end)
  end,
  ["tiles of empty ones around two long ones"] = function()
    return arrays.build(60000, function(k) return math.min((k - 1) // 20000 * 30000, N) end)
  end,
}

for name, layout in pairs(LAYOUTS) do
  local tag = name:find "items each" and " #ci" or ""
  describe(("over segments of %s,%s"):format(name, tag), function()
    local values, offsets, x, on_device
    setup(function()
      local rng = random.new(1)
      values, offsets = rng:numbers("u32", N), layout(rng)
      x, on_device = words(values), gp.buffer("i32", offsets)
    end)

    it("segmented_reduce #sanitize", function()
      expect.same(reference.segmented_reduce(values, offsets, combine.lua, INIT),
        x:segmented_reduce(on_device, combine.source, { init = INIT }))
    end)

    it("segmented_scan", function()
      for _, options in ipairs { {}, { init = INIT }, { init = INIT, exclusive = true } } do
        expect.same(reference.segmented_scan(values, offsets, combine.lua, options),
          x:segmented_scan(on_device, combine.source, options))
      end
    end)

    it("segmented_sort #sanitize", function()
      expect.same(reference.segmented_sort(values, offsets), x:segmented_sort(on_device))
      expect.same(reference.segmented_sort(values, offsets, less.lua),
        x:segmented_sort(on_device, { less = less.source }))
      local function above(a, b) return a & 0x3f0 > b & 0x3f0 end
      expect.same({ reference.segmented_sort(values, offsets, above, values) },
        { x:segmented_sort(on_device, { values = x, descending = true, bits = { 4, 10 } }) })
    end)
  end)
end

describe("an empty segment", function()
  it("gives init, even with no items at all", function()
    expect.same({ 7, 7 }, words(0):segmented_reduce({ 0, 0, 0 }, { init = 7 }))
  end)

  it("gives 0 for sum and 1 for product, in 64 bits", function()
    local x = words { 0xffffffff, 2, 1, 2, 3 }
    expect.same({ 0x100000001, 0, 6 }, x:segmented_reduce { 0, 2, 2, 5 })
    expect.same({ 0x1fffffffe, 1, 6 }, x:segmented_reduce({ 0, 2, 2, 5 }, "product"))
  end)

  it("is an error for any other operator", function()
    local x = words { 1, 2, 3 }
    expect.same({ 2, 3 }, x:segmented_reduce({ 0, 2, 3 }, "max"))
    expect.async_error(function() x:segmented_reduce({ 0, 2, 2, 3 }, "max") end, "empty", "init")
  end)
end)

describe("offsets", function()
  it("are what an exclusive scan or lower_bound with base = 0 gives", function()
    local x = words { 1, 2, 3, 4, 5 }
    local scanned = gp.buffer("i64", { 2, 0, 3, 0 }):scan { exclusive = true }
    local searched = words({ 0, 0, 2, 2, 2 }):lower_bound({ 0, 1, 2, 3 }, { base = 0 })
    expect.same({ { 3, 0, 12 }, { 3, 0, 12 } },
      { x:segmented_reduce(scanned), x:segmented_reduce(searched) })
  end)

  it("must be integers, and hold at least the end", function()
    for _, name in ipairs { "segmented_reduce", "segmented_scan", "segmented_sort" } do
      for _, offsets in ipairs { {}, { 0, 1.5 }, gp.buffer("f32", 2), gp.buffer("i32", 0) } do
        expect.error("argument", function() gp[name](words(3), offsets) end, name)
      end
    end
  end)
end)

describe("segmented_scan", function()
  it("sums by default, widens narrow items, and copies those outside", function()
    local x = gp.buffer("u8", { 9, 200, 200, 200, 9 })
    expect.same({ 9, 0, 200, 400, 9 }, x:segmented_scan({ 1, 4 }, { exclusive = true }))
  end)
end)

describe("segmented_sort", function()
  it("takes its keys from `by`", function()
    local x, keys = words { 1, 2, 3, 4, 5 }, words { 9, 8, 7, 6, 0 }
    expect.same({ 2, 1, 4, 3, 5 }, x:segmented_sort({ 0, 2, 4 }, { by = keys }))
  end)
end)
