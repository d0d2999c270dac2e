-- The views that read no memory.
local gp = require "gpuprim"
local arrays = require "spec.support.arrays"
local expect = require "spec.support.expect"
local lengths = require "spec.support.lengths"
local numbers = require "spec.support.numbers"
local reference = require "spec.support.reference"

local N = lengths.several_tiles

-- Fails if 16 bins differ from even shares by more than chance allows (chi-squared, p = 1e-6).
local function expect_even(values, bin_of, context)
  local counts, share = reference.histogram(arrays.map(values, bin_of), 16, 0, 16), #values / 16
  local spread = reference.reduce(counts, function(sum, count)
    return sum + (count - share) ^ 2 / share
  end, 0)
  assert.is_true(spread < 57, ("%s is uneven: %s"):format(context, table.concat(counts, " ")))
end

local function on_the_cpu(make)
  local device = gp.device()
  gp.use "cpu"
  local values = make():totable()
  gp.use(device)
  return values
end

describe("range", function()
  it("includes its last value, if the step reaches it", function()
    expect.same({ 1, 2, 3 }, gp.range(1, 3))
    expect.same({ 1, 4, 7 }, gp.range(1, 9, 3))
    expect.same({ 2, 0, -2 }, gp.range(2, -2, -2))
    expect.same({ {}, {} }, { gp.range(1, 0), gp.range(1, 5, -1) })
  end)

  it("is i64 unless `type` says otherwise, and as long as 64 bits allow", function()
    local long = gp.range(1, 1e12)
    assert.equal(gp.i64, long.type)
    expect.same({ 1000000000000, 999999999999 }, { #long, long[1e12 - 1] })
    expect.same({ math.mininteger, -1, math.maxinteger - 1 },
      gp.range(math.mininteger, math.maxinteger, math.maxinteger))
    expect.same({ 254, 255 }, gp.range(254, 255, { type = "u8" }))
  end)

  it("of floats is first + k * step, rounded as Lua does", function()
    local range = gp.range(0.3, 100.05, 0.1, { type = "f64" })
    expect.same(arrays.build(998, function(k) return 0.3 + (k - 1) * 0.1 end), range)
    expect.same({ 0.0, 0.5, 1.0 }, gp.range(0, 1, 0.5, { type = "f64" }))
  end)

  it("refuses what its type cannot hold, and a step of zero", function()
    expect.error("argument", function() gp.range(1, 5, 0) end, "range", "step")
    expect.error("argument", function() gp.range(0, 1, 0.5) end, "0.5")
    expect.error("argument", function() gp.range(0, 300, { type = "u8" }) end, "300")
    expect.error("argument", function() gp.range(0, numbers.NAN, { type = "f64" }) end)
    expect.error("argument", function() gp.range(0, math.huge, { type = "f64" }) end)
  end)
end)

describe("constant", function()
  it("repeats a number or a struct", function()
    local Span = gp.struct("Span", { { "low", "u8" }, { "high", "f64" } })
    expect.same(arrays.filled(N, 7), gp.constant("u32", 7, N))
    local span = { low = 1, high = 2.5 }
    expect.same({ span, span }, gp.constant(Span, span, 2))
    expect.error("argument", function() gp.constant("u8", 300, 1) end, "300")
    expect.error("argument", function() gp.constant("u8", 1, -1) end, "-1")
  end)
end)

describe("random", function()
  for type, tag in numbers.sample(numbers.integers, "u32", "i64") do
    it(("is uniform over all the bits of %s%s"):format(type, tag), function()
      local values = gp.random(type, N, 1):totable()
      for shift = 0, numbers.bits(type) - 4, 4 do
        expect_even(values, function(v) return v >> shift & 15 end, "bit " .. shift)
      end
    end)
  end

  for type, tag in numbers.sample(numbers.floats, "f16", "f32") do
    it(("is uniform over [0, 1) in %s%s"):format(type, tag), function()
      local values = gp.random(type, N, 2):totable()
      assert.equal(N, #reference.select(values, function(v) return v >= 0 and v < 1 end))
      expect_even(values, function(v) return math.floor(v * 16) end, type)
    end)
  end

  it("depends on seed and offset alone, on every device", function()
    local values = gp.random("u32", N, 3):totable()
    expect.same(arrays.slice(values, 1, 10), gp.random("u32", 1e12, 3):slice(1, 10))
    expect.same(arrays.slice(values, 778), gp.random("u32", N, 3):slice(778))
    expect.same(values, on_the_cpu(function() return gp.random("u32", N, 3) end))
    expect.same(values, gp.range(1, N):map({ "uniform<u32>(seed, i)", seed = 3 }, "u32"))
  end)

  it("gives independent items for neighbouring seeds and offsets", function()
    local first = gp.random("u32", N + 1, 4):totable()
    local others = { gp.random("u32", N, 5), gp.random("u32", N, 4 + (1 << 32)),
      gp.random("u32", N + 1, 5):slice(2), gp.random("u32", N + 1, 3):slice(2),
      gp.random("u32", N + 1, 4):slice(2) }
    for k, other in ipairs(others) do
      expect_even(other:totable(), function(v, at) return v >> 30 << 2 | first[at] >> 30 end, k)
    end
  end)
end)

describe("shuffle", function()
  it("is a permutation of positions at every length", function()
    for _, n in ipairs(lengths.round(1 << 13)) do
      expect.same(arrays.positions(n), reference.sort(gp.shuffle(n, n):totable()))
    end
  end)

  it("counts from 0 with base = 0", function()
    local from_zero = arrays.map(gp.shuffle(100, 1):totable(), function(v) return v - 1 end)
    expect.same(from_zero, gp.shuffle(100, 1, { base = 0 }))
  end)

  it("depends on its seed alone, and mixes well", function()
    local order = gp.shuffle(N, 1):totable()
    expect.same(order, on_the_cpu(function() return gp.shuffle(N, 1) end))
    local other = gp.shuffle(N, 2):totable()
    local function quarter(position)
      return (position - 1) * 4 // N
    end
    expect_even(order, function(v, k) return quarter(v) * 4 + quarter(k) end, "by position")
    expect_even(order, function(v, k) return quarter(v) * 4 + quarter(other[k]) end, "by seed")
  end)

  it("puts every item first equally often, even among few", function()
    local firsts = arrays.build(1600, function(seed) return gp.shuffle(16, seed)[1] end)
    expect_even(firsts, function(v) return v - 1 end, "the first item")
  end)
end)
