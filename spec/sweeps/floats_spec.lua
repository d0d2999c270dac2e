-- NaN is the largest value and equals itself, -0.0 equals 0.0, and items keep their bits.
local gp = require "gpuprim"
local arrays = require "spec.support.arrays"
local device = require "spec.support.device"
local expect = require "spec.support.expect"
local lengths = require "spec.support.lengths"
local numbers = require "spec.support.numbers"
local random = require "spec.support.random"
local reference = require "spec.support.reference"

local NAN, INFINITY = numbers.NAN, math.huge
local before = numbers.order "f64"
local after = reference.reversed(before)

-- The bytes of `x`, with its items in the order of `positions`.
local function bytes_at(x, positions)
  local bytes, size = x:bytes(), x.type.size
  return table.concat(arrays.map(positions, function(k)
    return bytes:sub((k - 1) * size + 1, k * size)
  end))
end

-- Awkward floats, whose NaNs also differ in their lowest bits.
local function awkward(type, n)
  local values = random.new(n):awkward_floats(type, n)
  local bytes = gp.buffer("u8", gp.buffer(type, values):bytes()):totable()
  for k, value in ipairs(values) do
    local lowest = (k - 1) * gp[type].size + 1
    bytes[lowest] = bytes[lowest] | (value ~= value and k % 64 or 0)
  end
  return values, gp.buffer(type, gp.buffer("u8", bytes):bytes())
end

local CHECKS = {}

function CHECKS.sort(values, x)
  expect.bytes(bytes_at(x, reference.argsort(values, before)), x:sort():bytes())
  expect.bytes(bytes_at(x, reference.argsort(values, after)), x:sort({ descending = true }):bytes())
end

function CHECKS.sort_by_key(values, x)
  local order = reference.argsort(values, before)
  local keys, positions = x:sort_by_key(gp.buffer("i64", arrays.positions(#values)))
  expect.same(order, positions)
  expect.bytes(bytes_at(x, order), keys:bytes())
end

function CHECKS.segmented_sort(values, x)
  local offsets = random.new(1):offsets(0, #values)
  local _, order = reference.segmented_sort(values, offsets, before, arrays.positions(#values))
  expect.bytes(bytes_at(x, order), x:segmented_sort(offsets):bytes())
end

function CHECKS.topk(values, x)
  for _, smallest in ipairs { false, true } do
    local _, expected = reference.topk(values, #values * 2 // 3, smallest and before or after)
    local items, positions = x:topk(#expected, { smallest = smallest })
    expect.same(expected, positions)
    expect.bytes(bytes_at(x, expected), items:bytes())
  end
end

function CHECKS.merge(values, x)
  local half = #values // 2
  local merged = x:slice(1, half):sort():merge(x:slice(half + 1):sort())
  expect.bytes(bytes_at(x, reference.argsort(values, before)), merged:bytes())
end

function CHECKS.searches(values, x)
  local sorted = reference.sort(values, before)
  expect.same(reference.lower_bound(sorted, values, before), x:sort():lower_bound(x))
  expect.same(reference.upper_bound(sorted, values, before), x:sort():upper_bound(x))
end

function CHECKS.runs(values, x)
  local _, firsts = reference.unique_by_key(values, arrays.positions(#values))
  expect.bytes(bytes_at(x, firsts), x:unique():bytes())
  expect.same({ reference.run_lengths(values) }, { x:run_lengths() })
end

function CHECKS.extremes(values, x)
  local first_nan = reference.find(values, function(v) return v ~= v end)
  local least = first_nan and { first_nan, NAN } or { reference.argmin(values) }
  local greatest = { reference.argmin(values, after) }
  expect.same({ least, greatest }, { { x:argmin() }, { x:argmax() } })
  expect.same({ least[2], greatest[2] }, { x:min(), x:max() })
end

for type, tag in numbers.sample(numbers.floats, "f32") do
  describe(("NaNs, infinities and zeros of %s, in"):format(type), function()
    for name, check in pairs(CHECKS) do
      local is_usual = type == "f32" and (name == "sort" or name == "extremes" or name == "runs")
      it(name .. (name == "sort" and "" or tag) .. (is_usual and "" or " #ci"), function()
        for _, n in ipairs { 1, 4, 33, 300, 1025, 4099, 17000, lengths.several_tiles } do
          check(awkward(type, n))
        end
      end)
    end
  end)
end

describe("among floats", function()
  local function floats(values)
    return gp.buffer("f32", values)
  end

  it("NaNs of both signs sort last, in their order", function()
    local sorted = floats({ 1, numbers.NEGATIVE_NAN, -INFINITY, NAN }):sort()
    expect.same({ 0xff800000, 0x3f800000, 0xffc00000, 0x7fc00000 },
      gp.buffer("u32", sorted:bytes()))
  end)

  it("signed zeros keep their order and their signs", function()
    expect.same({ { 0.0, -0.0, 0.0 }, { 1, 2, 3 } },
      { floats({ 0.0, -0.0, 0.0 }):sort_by_key(gp.buffer("i64", { 1, 2, 3 })) })
  end)

  it("no sentinel leaks out", function()
    for _, n in ipairs { 1, 2, 1025, lengths.several_tiles } do
      local high, low = floats(arrays.filled(n, INFINITY)), floats(arrays.filled(n, -INFINITY))
      expect.same({ INFINITY, 1, INFINITY }, { high:min(), high:argmin() })
      expect.same({ -INFINITY, 1, -INFINITY }, { low:max(), low:argmax() })
    end
  end)

  it("NaN does not split a run", function()
    for _, n in ipairs { 1, 2, lengths.several_tiles } do
      expect.same({ { NAN }, { n } }, { floats(arrays.filled(n, NAN)):run_lengths() })
    end
  end)

  it("one NaN, anywhere, is the min and the max", function()
    for _, position in ipairs { 1, 2, 33, 20000, lengths.several_tiles } do
      local x = floats(lengths.several_tiles)
      x[position] = NAN
      expect.same({ NAN, NAN, position, NAN }, { x:min(), x:max(), x:argmin() })
    end
  end)

  it("subnormals are not zeros", function()
    local tiny = 2 ^ -149
    expect.same({ -tiny, 0.0, tiny }, floats({ tiny, 0, -tiny }):sort():unique())
    expect.same(2 * tiny, floats({ tiny, tiny }):sum())
  end)
end)

describe("float sums are close, and give the same bits every time, in", function()
  local n = 250000
  local function halves(x)
    return x:segmented_reduce { 0, 7, n // 2, n }
  end
  local CALLS = {
    scan = gp.scan,
    sum = function(x) return x:sum { out = gp.empty("f32", 1) } end,
    reduce_by_key = function(x) return select(2, gp.buffer("u32", n):reduce_by_key(x)) end,
    segmented_reduce = function(x) return halves(x):scan() end,
  }
  for name, call in pairs(CALLS) do
    it(name, function()
      local tenths = gp.empty("f32", n):fill(0.1)
      local first = call(tenths)
      assert.is_near(n / 10, first[#first], n / 10000)
      for _ = 2, device.choose { sim = 10, default = 100 } do
        expect.bytes(first:bytes(), call(tenths):bytes())
      end
    end)
  end
end)

describe("an item of a view", function()
  it("is rounded before whatever reads it sees it", function()
    local differences = gp.buffer("f32", { 3, 3, 3 }):map "x * 0.1f":adjacent_difference()
    expect.same({ 0.0, 0.0 }, differences:slice(2))
  end)
end)
