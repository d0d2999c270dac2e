-- Answers that a rounding or a wrap on the way would change.
local gp = require "gpuprim"
local arrays = require "spec.support.arrays"
local device = require "spec.support.device"
local expect = require "spec.support.expect"
local random = require "spec.support.random"
local reference = require "spec.support.reference"

local K, INFINITY = 1 << 60, math.huge

describe("a Lua list with both fractions and large integers #lua54", function()
  local ITEMS = { math.mininteger, -K - 1, 0, K + 1, K + 2, K + 3, math.maxinteger }
  local MIXED = { -INFINITY, math.mininteger + 1, -K - 1, 0.5, K + 2, K + 3, math.maxinteger,
    2.0 ^ 63 }

  -- Lua compares an integer with a float by their exact values.
  local function positions(items, passes)
    return arrays.map(MIXED, function(needle)
      return 1 + #reference.select(items, function(item) return passes(item, needle) end)
    end)
  end

  it("keeps them as needles", function()
    local x = gp.buffer("i64", ITEMS)
    expect.same(positions(ITEMS, function(a, b) return a < b end), x:lower_bound(MIXED))
    expect.same(positions(ITEMS, function(a, b) return a >= b end),
      x:reverse():upper_bound(MIXED, { descending = true }))
    expect.same({ 6, 8, 8 }, x:lower_bound { K + 3, 0 / 0, gp.u64(-1) })
    expect.same({ 2, 3 }, gp.buffer("f64", { K, K + 256 }):lower_bound { K + 1, INFINITY })
  end)

  it("keeps them as edges, and as flags", function()
    local x = gp.buffer("i64", ITEMS)
    expect.same({ 1, 0, 2, 1, 1, 1, 1 }, x:histogram { edges = MIXED })
    expect.async_error(function() x:histogram { edges = { 0.5, K + 2, K + 1 } } end, "edge 3")
    expect.same({ 1, 3 }, gp.range(1, 3):select { K + 1, 0, 0.5 })
  end)
end)

describe("a range of floats", function()
  local function range(first, last, step) return gp.range(first, last, step, { type = "f64" }) end

  it("never passes its end", function()
    expect.same({ 0.3, 0.3 - 0.1, 0.3 - 0.2, 0.0 }, range(0.3, 0, -0.1))
    for tenths = 1, 60 do
      local items = range(0, tenths / 10, 0.1):totable()
      expect.same({ tenths + 1, math.min(tenths * 0.1, tenths / 10) }, { #items, items[#items] })
    end
  end)

  it("reaches its end only where rounding can have kept it away", function()
    expect.same({ 1, 2, 1, 1, 1, 4, 4, 1, 3 }, {
      #range(4e15, 4e15 + 9, 10), #range(4e15, 4e15 + 10, 10), #range(-4e15, -4e15 - 9, -10),
      #range(4e15 + 0.5, 4e15 + 9.5, 10), #range(2 ^ 60, 2 ^ 60 + 768, 1024),
      #range(1e9 + 0.1, 1e9 + 0.4, 0.1), #range(1e13 + 0.2, 1e13 + 0.5, 0.1),
      #range(1e20, 1e20 + 9e4, 1e5), #range(1e23, 3e23, 1e23),
    })
  end)
end)

describe("an item next to the edge of a bin", function()
  local function histogram(type, items, bins, low, high)
    return gp.buffer(type, items):histogram { bins = bins, range = low and { low, high } }
  end

  it("is on its own side, however near", function()
    for _, near in ipairs { 1e-17, 5e-324 } do
      for _, far in ipairs { 1, 1e-300, 1.7e308 } do
        expect.same(near < far and { 1, 2 } or { 0, 1 },
          histogram("f64", { -near, 0, near }, 2, -far, far))
      end
    end
    expect.same({ 2, 2, 1 }, histogram("f64", { -3, -1 - 2 ^ -52, -1, 1 - 2 ^ -53, 1 }, 3, -3, 3))
    expect.same({ 2, 2 }, histogram("f64", { -1, -1e-17, 1e-17, 1 }, 2))
    expect.same({ 1, 1 }, histogram("f32", { -1e-30, 1e-30 }, 2, -1, 1))
    expect.same({ 1, 1 }, histogram("f64", { 0.5, 0.5 + 2 ^ -53 }, 2, 5e-324, 1))
  end)

  it("agrees with integer arithmetic #lua54", function()
    local rng, unit = random.new(1), 2.0 ^ -52
    for _ = 1, 30 do
      local bins, low, high = rng:integer(2, 200), -rng:integer(1, 1 << 52), rng:integer(1, 1 << 52)
      local wholes = arrays.build(3 * bins, function(k)
        return low + (k - 1) // 3 * (high - low) // bins + k % 3 - 1
      end)
      expect.same(reference.histogram(wholes, bins, low, high), histogram("f64",
        arrays.map(wholes, function(whole) return whole * unit end), bins, low * unit, high * unit))
    end
  end)

  it("is so where items or bounds are integers that no float holds #lua54", function()
    expect.same({ 1, 2 }, histogram("i64", { K, K + 1, 2 * K, 2 * K + 1 }, 2, 0.5, 2 * K + 1))
    expect.same({ 0, 1, 0 }, histogram("f64", { K - 128, K, K + 256 }, 3, K - 1, K + 2))
  end)
end)

describe("a large integer is rounded once #lua54", function()
  it("as it becomes a bf16", function()
    local tie = K + (1 << 52)
    expect.same({ 2.0 ^ 60, 2.0 ^ 60, 2.0 ^ 60 + 2.0 ^ 53, -2.0 ^ 60 - 2.0 ^ 53, -2.0 ^ 60 },
      gp.buffer("i64", { tie - 1, tie, tie + 1, -tie - 1, 1 - tie }):copy { type = "bf16" })
    expect.same({ 2.0 ^ 63 + 2.0 ^ 56 }, gp.buffer("u64", { (tie << 3) + 1 }):map("x", "bf16"))
  end)

  it("as a typed u64 becomes a float", function()
    expect.same({ 2.0 ^ 63 + 2.0 ^ 40 }, gp.buffer("f32", { gp.u64((1 << 63) + (1 << 39) + 1) }))
  end)
end)

it("a typed u64 that Lua would wrap is refused by every signed type", function()
  local largest = gp.u64(2.0 ^ 64 - 2048)
  for _, type in ipairs { "i16", "i32", "i64" } do
    local x = gp.buffer(type, { 7 })
    for _, store in ipairs {
      function() gp.buffer(type, { largest }) end,
      function() x:fill(largest) end,
      function() x[1] = largest end,
    } do
      expect.error("argument", store, "18446744073709549568", type .. " cannot hold")
    end
    expect.same({ 7 }, x)
  end
  expect.error("argument", function() gp.buffer("bool", { largest }) end, "18446744073709549568")
end)

describe("count", function()
  it("refuses a type that it could wrap in, and leaves `out` as it was", function()
    local x, out = gp.constant("bool", true, 300), gp.buffer("u8", { 7 })
    expect.error("argument", function() x:count { out = out } end, "u8 cannot hold a count of 300")
    expect.error("argument", function() x:count { type = "i8" } end, "i8")
    expect.error("argument", function() x:count { type = "i64", out = out } end, "u8")
    expect.error("argument", function() x:slice(1, 200):count { init = 56, out = out } end, "256")
    expect.same({ 7 }, out)
    expect.same({ 255 }, x:slice(1, 255):count { out = out })
  end)
end)

describe("source means the same under every compiler:", function()
  it("pow at its special cases, in a loop of any length", function()
    local x = gp.buffer("f64",
      arrays.join(arrays.filled(19, -INFINITY), arrays.filled(19, -0.0), { 9 }))
    local roots = arrays.join(arrays.filled(19, INFINITY), arrays.filled(19, 0.0), { 3.0 })
    expect.same(roots, x:map "pow(x, 0.5)")
    expect.same(roots, x:copy { type = "f32" }:map "pow(x, 0.5f)")
    if _VERSION == "Lua 5.4" and not rawget(_G, "jit") then
      expect.same(roots, x:map(function(v) return v ^ 0.5 end))
    end
  end)

  it("char has a sign", function()
    expect.same({ -56 }, gp.buffer("i32", { 200 }):map "char(x)")
  end)

  it("the products of a complex multiplication are rounded before they are added", function()
    local Complex = gp.struct("Complex", { { "re", "f64" }, { "im", "f64" } })
    local items = arrays.build(64, function(k) return { re = 1 / (k + 2), im = k / 7 } end)
    local x, products = gp.buffer(Complex, items), gp.empty(Complex, 63)
    gp.each(63, { [[
      const Complex p = x.data[i], q = x.data[i + 1];
      to.data[i] = { p.re * q.re - p.im * q.im, p.re * q.im + p.im * q.re };]], x = x,
        to = products })
    expect.same(arrays.build(63, function(k)
      local p, q = items[k], items[k + 1]
      return { re = p.re * q.re - p.im * q.im, im = p.re * q.im + p.im * q.re }
    end), products)
  end)
end)

describe("a long run of floats does not drift", function()
  local ITEM = gp.f32(0.7).value
  local function is_near(n, total)
    assert.is_near(n * ITEM, total, 1e-5 * n * ITEM)
  end

  it("in a scan", function()
    for k, total in ipairs(gp.constant("f32", ITEM, 16384):scan():totable()) do
      is_near(k, total)
    end
  end)

  it("by key", function()
    local n = device.choose { sim = 1 << 18, default = 1 << 26 }
    local _, totals = gp.constant("u8", 0, n):reduce_by_key(gp.constant("f32", ITEM, n))
    is_near(n, totals[1])
  end)
end)
