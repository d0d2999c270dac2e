-- Means, variances and quantiles, and reductions by segment.
local gp = require "gpuprim"
local arrays = require "spec.support.arrays"
local expect = require "spec.support.expect"
local lengths = require "spec.support.lengths"
local numbers = require "spec.support.numbers"
local random = require "spec.support.random"
local reference = require "spec.support.reference"
local trial = require "spec.support.trial"

local N, NAN = 20011, numbers.NAN

local function add(a, b)
  return a + b
end

describe("at every class of length,", function()
  it("mean #sanitize", function() trial.sweep("mean", lengths.classes) end)
  for _, name in ipairs { "variance", "quantile", "variance by segment", "histogram of weights" } do
    it(name .. " #ci #sanitize", function() trial.sweep(name, lengths.classes) end)
  end
end)

describe("statistics", function()
  it("refuse structs, and options out of range", function()
    local x, Cell = gp.buffer("f64", 4), gp.struct("Cell", { { "n", "i32" } })
    expect.error("argument", function() gp.buffer(Cell, 1):mean() end, "Cell", "field")
    expect.error("argument", function() x:variance { ddof = -1 } end, "ddof")
    expect.error("argument", function() x:quantile(1.5) end, "0 to 1")
    expect.error("argument", function() x:quantile { 0.5, NAN } end, "0 to 1")
    expect.error("argument", function() x:quantile({ 0.5 }, { offsets = 2 }) end, "not both")
    expect.error("argument", function() x:sum { offsets = 0 } end, "offsets", "at least 1")
  end)

  it("give NaN for no items, and for a NaN among them #ci", function()
    for _, items in ipairs { {}, { 1, NAN, 3 } } do
      local x = gp.buffer("f64", items)
      expect.same({ NAN, NAN, NAN }, { x:mean(), x:variance(), x:quantile(0) })
    end
    expect.same(NAN, gp.buffer("f64", { 1 }):variance { ddof = 1 })
  end)

  it("keep a small variance beside a large mean, or a first item that is far out #ci", function()
    local rng = random.new(1)
    local items = arrays.build(N, function() return 1e9 + rng:float() end)
    for _, first in ipairs { 1e9, 0.0 } do
      items[1] = first
      local x, variance = gp.buffer("f64", items), reference.variance(items, 1)
      expect.same(expect.near(variance, 1e-10), x:variance { ddof = 1 })
      expect.same({ expect.near(variance, 1e-6) }, x:variance { ddof = 1, offsets = N })
    end
    expect.same(0.0, gp.buffer("f64", arrays.filled(N, 0.1)):variance())
  end)

  it("give a variance of huge items that is 0 or infinite, as it should be #ci", function()
    expect.same(0.0, gp.buffer("f64", arrays.filled(3, 1e200)):variance())
    expect.same(math.huge, gp.buffer("f64", { 1e200, 2e200, 7e200 }):variance())
    expect.same(NAN, gp.buffer("f64", { 1, math.huge }):variance())
  end)

  it("take a list of quantiles, and infinite items #ci", function()
    local items, qs = random.new(2):numbers("f64", 1001), { 0, 0.013, 0.5, 0.9999, 1 }
    expect.same(arrays.map(qs, function(q) return expect.near(reference.quantile(items, q)) end),
      gp.buffer("f64", items):quantile(qs))
    expect.same({ 1.0, math.huge, math.huge },
      gp.buffer("f64", { math.huge, 1 }):quantile { 0, 0.5, 1 })
  end)
end)

describe("with `offsets`, there is a result for each segment #ci of", function()
  local rng = random.new(3)
  local items, offsets = rng:integers(N, -50, 50), rng:offsets(2, N - 1)
  local x, options = gp.buffer("i32", items), { offsets = offsets }
  local function each_segment(summary)
    return reference.map_segments(items, offsets, summary)
  end

  it("sum, max, count, mean and quantile", function()
    expect.same(reference.segmented_reduce(items, offsets, add, 0), x:sum(options))
    expect.same(reference.segmented_reduce(items, offsets, math.max, -99),
      x:max { offsets = offsets, init = -99 })
    expect.same(each_segment(function(part)
      return #reference.select(part, function(item) return item > 0 end)
    end), x:count("x > 0", options))
    expect.same(each_segment(reference.mean), x:mean(options))
    expect.same(each_segment(function(part) return reference.quantile(part, 0.75) end),
      x:quantile(0.75, options))
  end)

  it("argmin, where positions count within the whole", function()
    local positions =
      arrays.map(each_segment(function(part) return reference.argmin(part) or 0 end),
      function(position, k) return position > 0 and position + offsets[k] or 0 end)
    expect.same({ positions, arrays.map(positions, function(k) return items[k] or 0 end) },
      { x:argmin(options) })
  end)

  it("topk, which gives its offsets too, in a recording as well", function()
    local expected = { reference.segmented_topk(items, offsets, 3, reference.reversed()) }
    local replayed
    expect.same(expected, { x:topk(3, options) })
    gp.record(function() replayed = { x:topk(3, options) } end):launch()
    expect.same(expected, replayed)
  end)

  it("topk, which keeps what fits a short `out` if it is given `needed`", function()
    local best, positions, starts =
      reference.segmented_topk(items, offsets, 3, reference.reversed())
    local count, needed = gp.buffer("i64", 1), gp.buffer("i64", 1)
    local out = { gp.empty("i32", 5), gp.empty("i64", 5), gp.empty("i64", #offsets) }
    expect.same({ arrays.slice(best, 1, 5), arrays.slice(positions, 1, 5), starts },
      { x:topk(3, { offsets = offsets, out = out, count = count, needed = needed }) })
    expect.same({ 5, #best }, { count[1], needed[1] })
    expect.async_error(function() x:topk(3, { offsets = offsets, out = out }) end, "needed")
    expect.error("argument", function() x:topk(3, { count = count }) end, "with offsets")
  end)

  it("topk, whose offsets keep their length when it writes the count of those given", function()
    for _, option in ipairs { "count", "needed" } do
      local count = gp.buffer("i32", { 3 })
      local given = gp.buffer("i32", { 0, 2, 5, 6 }):first(count)
      expect.same({ { 2, 1, 5, 4 }, { 2, 1, 5, 4 }, { 0, 2, 4 } },
        { gp.range(1, 6):topk(2, { offsets = given, [option] = count }) }, option)
      expect.same({ 4 }, count)
    end
  end)
end)

describe("a number as offsets #ci", function()
  it("means segments of that length, of which the last may be shorter", function()
    local x, count = gp.buffer("i32", { 3, 1, 2, 9, 8, 7, 5 }), gp.buffer("i32", { 4 })
    expect.same({ 6, 24, 5 }, x:segmented_reduce(3))
    expect.same({ 3, 4, 6, 9, 17, 24, 5 }, x:segmented_scan(3))
    expect.same({ 1, 2, 3, 7, 8, 9, 5 }, x:segmented_sort(3))
    expect.same({ 2.0, 9.0 }, x:first(count):mean { offsets = 3 })
    expect.same({}, x:slice(1, 0):sum { offsets = 3 })
  end)

  it("ends the last segment at a count that only an option has", function()
    local items, offsets = { 3, 1, 2, 9, 8, 7, 5 }, { 0, 3, 5 }
    local x, kept = gp.buffer("i32", items), arrays.slice(items, 1, 5)
    local function counted() return x:copy():first(gp.buffer("i32", { 5 })) end
    expect.same(reference.segmented_scan(kept, offsets, add),
      x:segmented_scan(3, { out = counted() }))
    for _, option in ipairs { "out", "by", "values" } do
      expect.same((reference.segmented_sort(kept, offsets)),
        (x:segmented_sort(3, { [option] = counted() })), option)
    end
    expect.same({ 2, 5 }, (x:argmin { by = counted(), offsets = 3 }))
    expect.same({ 3, 9 }, (x:topk(1, { by = counted(), offsets = 3 })))
  end)
end)

describe("a histogram of float weights #ci", function()
  it("gives their sums in f64", function()
    local x = gp.buffer("f32", { 0.5, 2.5, 0.25, NAN, 7 })
    expect.same({ 1.75, 0.0, 0.5 },
      x:histogram { edges = { 0, 1, 2, 3 }, weights = { 1.5, 0.5, 0.25, 9, 9 } })
    expect.same({ 7, 5 }, x:histogram { bins = 2, weights = { 1, 2, 4, 8, 5 } })
    expect.async_error(function() x:histogram { edges = { 1, 0 }, weights = x } end, "edge 2")
    expect.error("argument", function() x:histogram { bins = 2, weights = { 1 } } end, "match")
  end)
end)
