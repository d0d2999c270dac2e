-- Lengths at which tiles look back past a whole window of others, and more.
local gp = require "gpuprim"
local arrays = require "spec.support.arrays"
local device = require "spec.support.device"
local expect = require "spec.support.expect"
local lengths = require "spec.support.lengths"
local numbers = require "spec.support.numbers"
local random = require "spec.support.random"
local trial = require "spec.support.trial"

local BY_REFERENCE = { "scan", "select", "reduce_by_key", "reduce", "partition in three", "unique",
  "scan_by_key", "segmented_reduce", "segmented_scan", "histogram", "argmin" }

-- With these, a lane's stretch is more than one vector, but shorter than it could be.
describe("in one window of shortened tiles,", function()
  for _, name in ipairs { "scan", "segmented_scan", "partition", "reduce_by_key", "expand" } do
    it(name .. " agrees with plain Lua #ci", function() trial.sweep(name, { 200003, 300007 }) end)
  end
end)

describe("over millions of items,", function()
  for name, tag in numbers.sample(BY_REFERENCE, "scan", "select", "reduce_by_key", "reduce") do
    it(name .. " agrees with plain Lua" .. tag .. (name == "scan" and "" or " #ci"), function()
      trial.sweep(name, { lengths.many_tiles })
    end)
  end

  -- These have closed forms, so the device can check them itself.
  local n = device.choose { gpu = 20000003, default = lengths.many_tiles }
  local function count_in(x, source)
    return x:count { source, n = n }
  end

  it("multiples of two and of three are united and intersected #ci", function()
    local sixes = n // 5
    local twos = gp.range(0, 6 * sixes - 1, 2):map("x", "u32"):copy()
    local threes = gp.range(0, 6 * sixes - 1, 3):map("x", "u32"):copy()
    -- Each six numbers give 0, 2, 3 and 4.
    expect.same(4 * sixes,
      count_in(twos:union(threes), "i < n && x == i / 4 * 6 + i % 4 + (i % 4 > 0)"))
    local both = twos:intersection(threes)
    expect.same({ sixes, sixes }, { #both, count_in(both, "i < n && x == 6 * i") })
  end)

  it("a scan of runs that span tiles shows its operator only real results #ci", function()
    -- Any other is a bad index.
    local strict = { "lut[a - 1000] > lut[b - 1000] ? a : b", lut = gp.buffer("u32", { 0, 1, 2 }) }
    local run = 45007
    local keys = gp.range(0, n - 1):map({ "x / run", run = run }, "u32"):copy()
    local x = keys:map({ "i % run == 0 ? 1000 + x % 3 : 1000", run = run }):copy()
    expect.same(n, keys:scan_by_key(x, strict):count { "x == 1000 + i / run % 3", run = run })
  end)

  it("segments and runs of seven items are summed #ci", function()
    local ones, sevens = gp.empty("u32", n):fill(1), gp.range(0, n, 7):copy()
    expect.same(n // 7, count_in(ones:segmented_reduce(sevens), "x == 7 && i < n"))
    local keys = gp.range(0, n - 1):map("x / 7", "u32"):copy()
    expect.same(n, count_in(keys:scan_by_key(ones), "x == i % 7 + 1 && i < n"))
    expect.same((n + 6) // 7, count_in(keys:unique(), "x == i && i < n"))
  end)

  it("segments are reduced in order, by pieces of many rows #ci", function()
    local length, rng = 4500001, random.new(5)
    local x = gp.range(1, length):copy()
    for _, mean in ipairs { 700, 5000, 400000 } do
      local offsets = rng:offsets(3, length, function() return rng:integer(1, 2 * mean) end)
      local sums, firsts, lasts = {}, {}, {}
      for k = 1, #offsets - 1 do
        firsts[k], lasts[k] = offsets[k] + 1, offsets[k + 1]
        sums[k] = 7 + (firsts[k] + lasts[k]) * (lasts[k] - offsets[k]) // 2
      end
      expect.same(sums, x:segmented_reduce(offsets, { init = 7 }))
      expect.same(firsts, x:segmented_reduce(offsets, "a"))
      expect.same(lasts, x:segmented_reduce(offsets, "b", { init = 7 }))
    end
  end)

  it("topk lists keys from all over, by pieces of many tiles #ci", function()
    for _, type in ipairs { "u8", "u32" } do
      -- The best keys are at the squares.
      local x = gp.range(1, n):map("i64 r = sqrt(f64(x)); return r * r == x ? 9 : x % 5;", type)
      local roots = math.floor(math.sqrt(n))
      expect.same(arrays.build(roots, function(k) return k * k end),
        (select(2, x:copy():topk(roots))))
    end
  end)

  it("two sorted halves merge", function()
    local even = gp.range(0, n - 1, 2, { type = "u32" }):copy()
    local odd = gp.range(1, n - 1, 2, { type = "u32" }):copy()
    expect.same(n, count_in(even:merge(odd), "x == i && i < n"))
  end)
end)
