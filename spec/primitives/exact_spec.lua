-- Exact sums, held against exact arithmetic. So they have the same bits on every device.
local gp = require "gpuprim"
local arrays = require "spec.support.arrays"
local expect = require "spec.support.expect"
local numbers = require "spec.support.numbers"
local random = require "spec.support.random"
local rational = require "spec.support.rational"
local reference = require "spec.support.reference"

local EXACT, INFINITY = { exact = true }, math.huge
local POWERS = { f16 = { -24, 15 }, f32 = { -149, 127 }, f64 = { -1074, 1023 } }

local function total(items, type)
  return reference.reduce(items, rational.add, rational.zero()):round(type)
end

local function running(items, type)
  local sum = rational.zero()
  return arrays.map(items, function(item) return sum:add(item):round(type) end)
end

-- Floats of every size, of which the large ones cancel sooner or later.
local function wild(type, n, seed)
  local rng, items, owed = random.new(seed), {}, {}
  while #items < n do
    local item = numbers.round(type,
      (rng:float() - 0.5) * 2.0 ^ rng:integer(table.unpack(POWERS[type])))
    if #owed > 0 and rng:integer(0, 4) < 3 then
      item = -table.remove(owed, rng:integer(1, #owed))
    elseif math.abs(item) > 1 then
      table.insert(owed, item)
    end
    table.insert(items, item)
  end
  return arrays.join(items, arrays.map(owed, function(item) return -item end))
end

local function hard_cases(type)
  local tiny, huge = 2.0 ^ POWERS[type][1], 2.0 ^ POWERS[type][2]
  local half = 2.0 ^ -({ f16 = 11, f32 = 24, f64 = 53 })[type] -- of the spacing at 1
  local greatest = huge * (2 - 2 * half)
  return { {}, { -0.0 }, { tiny, tiny, tiny }, { huge, tiny, -huge }, { -huge, -tiny, huge },
    { greatest, greatest, -greatest }, { greatest, huge * half }, { greatest, huge * half, -tiny },
    { -greatest, -greatest }, { 1, half }, { 1, half, tiny }, { 1, 2 * half, half },
      { -1, -half, -tiny },
    { 1, INFINITY }, { -INFINITY, greatest }, { INFINITY, 1, -INFINITY }, { 1, numbers.NAN } }
end

for type, tag in numbers.sample({ "f16", "f32", "f64" }, "f32") do
  describe(("of %s, an exact%s"):format(type, tag), function()
    local options = { exact = true, type = type }
    local cases = arrays.join(hard_cases(type), { wild(type, 33, 1), wild(type, 9001, 2) })

    it("sum is rounded once #sanitize", function()
      for k, items in ipairs(cases) do
        expect.same(total(items, type), gp.buffer(type, items):sum(options), "case " .. k)
      end
    end)

    it("scan is so at each item #ci #sanitize", function()
      for k, items in ipairs(cases) do
        expect.same(running(items, type), gp.buffer(type, items):scan(options), "case " .. k)
      end
    end)
  end)
end

describe("exact sums #ci", function()
  local items = wild("f32", 3001, 3)
  local x, offsets = gp.buffer("f32", items), random.new(4):offsets(0, #items)
  local totals = reference.map_segments(items, offsets,
    function(part) return total(part, "f32") end)
  local scans = arrays.join(table.unpack(reference.map_segments(items, offsets, function(part)
    return running(part, "f32")
  end)))

  it("go by segment and by key", function()
    expect.same(totals, x:segmented_reduce(offsets, EXACT))
    expect.same(scans, x:segmented_scan(offsets, EXACT))
    local keys = gp.buffer("i32", reference.upper_bound(offsets, gp.range(0, #items - 1):totable()))
    expect.same(scans, keys:scan_by_key(x, EXACT))
    expect.same(reference.select(totals, function(_, k) return offsets[k] < offsets[k + 1] end),
      select(2, keys:reduce_by_key(x, EXACT)))
  end)

  it("take `init`, a count, and another type for the result", function()
    local count = gp.buffer("i32", { 1000 })
    expect.same(total(arrays.join({ 0.1 }, arrays.slice(items, 1, 1000)), "f64"),
      x:first(count):sum { exact = true, type = "f64", init = 0.1 })
    local out = gp.buffer("f32", 1)
    gp.buffer("f64", { 1, 2 ^ -24, 2 ^ -80 }):sum { exact = true, out = out }
    expect.same({ 1 + 2 ^ -23 }, out)
    expect.same({ 0.0, 1e30, 1e30, 1.0 },
      gp.buffer("f64", { 1e30, 1, -1e30, 5 }):scan { exact = true, exclusive = true })
  end)

  it("round the products of dot first, and go by component in vectors", function()
    local y = gp.buffer("f32", { 1 + 2 ^ -12, 1, 2 ^ -40 })
    expect.same(2 ^ -11 + 0.0, y:dot(gp.buffer("f32", { 1 + 2 ^ -12, -1, 0 }), EXACT))
    expect.same({ x = 1.0, y = 3.0 },
      gp.buffer("f32x2", { { 2 ^ 90, 1 }, { 1, 1 }, { -2 ^ 90, 1 } }):sum(EXACT))
  end)

  it("have one NaN, leave integers as they are, and take no other operator", function()
    local out = gp.buffer("f32", 1)
    gp.buffer("f32", { numbers.NEGATIVE_NAN }):sum { exact = true, out = out }
    expect.same({ 0x7fc00000 }, out:reinterpret "u32")
    expect.same(6, gp.range(1, 3):sum(EXACT))
    expect.error("argument", function() x:reduce("a + b", EXACT) end, "exact", "sum")
  end)
end)
