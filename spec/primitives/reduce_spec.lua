local gp = require "gpuprim"
local arrays = require "spec.support.arrays"
local expect = require "spec.support.expect"
local kinds = require "spec.support.kinds"
local lengths = require "spec.support.lengths"
local numbers = require "spec.support.numbers"
local random = require "spec.support.random"
local reference = require "spec.support.reference"

local words = kinds.words
local N = lengths.several_tiles
local combine = kinds.usual.combine

describe("reduce", function()
  local NAMED = {
    sum = function(a, b) return a + b end,
    product = function(a, b) return a * b end,
    min = math.min,
    max = math.max,
    ["and"] = function(a, b) return a & b end,
    ["or"] = function(a, b) return a | b end,
    xor = function(a, b) return a ~ b end,
  }
  for name, op in pairs(NAMED) do
    it(("knows %q, which wraps"):format(name), function()
      for _, n in ipairs { 1, 3, N } do
        local odd = arrays.map(random.new(n):numbers("i64", n), function(v) return (v | 1) & ~2 end)
        expect.same(reference.reduce(odd, op), gp.buffer("i64", odd):reduce(name))
      end
    end)
  end

  it("never swaps operands", function()
    for _, n in ipairs(lengths.sweep(function() words(1):reduce "b" end)) do
      expect.same(n > 0 and n or nil, words(arrays.positions(n)):reduce "b")
    end
  end)

  it("applies init once, on the left", function()
    for _, n in ipairs(lengths.classes) do
      local values = random.new(n):numbers("u32", n)
      expect.same(reference.reduce(values, combine.lua, 0x12345678),
        words(values):reduce(combine.source, { init = 0x12345678 }))
      expect.same(n + 5, words(arrays.filled(n, 1)):sum { init = 5 })
    end
  end)

  it("of nothing is init, else 0 for sum and 1 for product, else nil", function()
    local nothing = gp.buffer("i64", 0)
    expect.same({ 7, 7 }, { nothing:reduce { init = 7 }, nothing:min { init = 7 } })
    expect.same({ 0, 1 }, { nothing:reduce(), nothing:reduce "product" })
    for _, name in ipairs { "min", "max", "and", "or", "xor" } do
      assert.is_nil(nothing:reduce(name))
    end
  end)

  it("writes to a one-item `out`, which nothing leaves as it was", function()
    local out = words { 9, 9, 9 }
    local middle = out:slice(2, 2)
    assert.equal(middle, words(0):max { out = middle })
    expect.same({ 9, 9, 9 }, out)
    words({ 3, 5 }):max { out = middle }
    expect.same({ 9, 5, 9 }, out)
    words(0):max { out = middle, init = 7 }
    expect.same({ 9, 7, 9 }, out)
  end)

  it("writes through a view", function()
    local out = gp.buffer("f64", 2)
    words({ 3, 4 }):sum { out = out:gather({ 2 }):onwrite("x / 2.0", "u32") }
    expect.same({ 0.0, 3.5 }, out)
  end)

  it("computes in `type`, else in the type of `out`, else in the input's", function()
    local ones = gp.buffer("u8", arrays.filled(300, 1))
    expect.same(44, ones:reduce "a + b")
    expect.same({ 300 }, ones:reduce("a + b", { out = gp.buffer("i16", 1) }))
    expect.same({ 44.0 }, ones:sum { type = "u8", out = gp.buffer("f32", 1) })
    expect.same({ 6.0 }, gp.buffer("i32", { 1, 2, 3 }):sum { out = gp.buffer("f32", 1) })
  end)

  it("refuses an init that its type cannot hold", function()
    expect.error("argument", function() words(3):max { init = -1 } end, "init", "-1")
    expect.error("argument", function() words(3):sum { init = 0.5 } end, "init", "0.5")
  end)
end)

describe("sum", function()
  for type, tag in numbers.sample(numbers.integers, "u8", "u32", "i32") do
    it(("of %s widens to 64 bits%s"):format(type, tag), function()
      for _, extreme in ipairs { numbers.limits(type) } do
        expect.same(extreme * 300, gp.buffer(type, arrays.filled(300, extreme)):sum())
      end
    end)
  end

  for type, tag in numbers.sample({ "f16", "bf16" }, "f16") do
    it(("of %s widens to f32%s"):format(type, tag), function()
      expect.same(4097.0, gp.buffer(type, arrays.filled(4097, 1)):sum())
    end)
  end

  it("of bool counts", function()
    expect.same(300, gp.buffer("bool", arrays.filled(300, true)):sum())
  end)
end)

describe("argmin, argmax and find", function()
  it("give the first such position wherever it lies, and its item", function()
    local x = words(arrays.filled(N, 6))
    for _, position in ipairs { N, N - 1, 16385, 16384, 4097, 257, 33, 32, 2, 1 } do
      x[position] = 1
      expect.same({ position, 1 }, { x:argmin() })
      expect.same({ position, 1 }, { x:find(kinds.usual.odd.source) })
    end
    expect.same({ 3, 6 }, { x:argmax() })
  end)

  for type, tag in numbers.sample({ "i8", "u8", "i16", "u16" }, "i8") do
    it(("give the first of the least and of the greatest %s%s"):format(type, tag), function()
      local rng, least, greatest = random.new(1), numbers.limits(type)
      for _, margin in ipairs { 1, 0 } do
        local items = rng:integers(N, least + 2, greatest - 2)
        local low, high = rng:integer(2, N - 9), rng:integer(2, N - 9)
        for _, later in ipairs { 0, 1, 5 } do
          items[low + later], items[high + later] = least + margin, greatest - margin
        end
        local x, out = gp.buffer(type, items), { gp.empty("i64", 1), gp.empty(type, 1) }
        expect.same({ low, least + margin }, { x:argmin() })
        expect.same({ high - 1, greatest - margin }, { x:slice(2):argmax() })
        expect.same({ { high }, { greatest - margin } }, { x:argmax { out = out } })
      end
    end)
  end

  it("take the first of equal floats and the first NaN, wherever they lie", function()
    local lows = gp.buffer("f32", arrays.filled(N, 1))
    local highs = gp.buffer("f32", arrays.filled(N, -1))
    local positions = { N, N - 40, 20000, 16384, 4097, 4096, 130, 33, 2, 1 }
    for k, position in ipairs(positions) do
      local zero = k % 2 == 0 and 0.0 or -1 / math.huge
      lows[position], highs[position] = zero, zero
      expect.same({ position, position }, { lows:argmin(), (highs:argmax()) })
    end
    for _, position in ipairs(positions) do
      lows[position] = 0 / 0
      expect.same({ position, position }, { lows:argmin(), (lows:argmax()) })
    end
  end)

  it("find gives a struct of any size, and stops at a count #ci", function()
    for _, size in ipairs { 3, 40 } do
      local x = gp.buffer(gp.struct("Found", { { "words", "u32", size } }), 3000)
      local item = { words = arrays.positions(size) }
      x[2500] = item
      expect.same({ 2500, item }, { x:find "x.words[0] == 1" })
      assert.is_nil((x:first(gp.buffer("u16", { 2499 })):find "x.words[0] == 1"))
    end
  end)

  it("give nil if there is none", function()
    assert.is_nil(words(0):argmin())
    assert.is_nil(words(0):argmax())
    assert.is_nil(words(N):find(kinds.usual.odd.source))
  end)

  it("count from 0 with base = 0", function()
    local x = words { 4, 2, 9 }
    expect.same({ 1, 2 }, { x:argmin { base = 0 } })
    expect.same({ 2, 9 }, { x:argmax { base = 0 } })
    expect.same({ 2, 9 }, { x:find(kinds.usual.odd.source, { base = 0 }) })
  end)

  it("find the extremes of a type, which no sentinel hides", function()
    expect.same({ 1, 0xffffffff }, { words(arrays.filled(N, 0xffffffff)):argmin() })
    expect.same({ 1, 0 }, { words(N):argmax() })
  end)
end)

describe("count and find", function()
  it("look for items that are not zero, without a predicate", function()
    local x = words { 0, 0, 256, 0, 1 }
    expect.same({ 2, 3, 256 }, { x:count(), x:find() })
  end)

  it("show the predicate each offset", function()
    expect.same((N + 2) // 3, words(N):count "i % 3 == 0")
  end)
end)

describe("an operator sees only real items and results in", function()
  -- Only 1000 to 1002 are valid indices after the subtraction, so padding or garbage is an error.
  local function strict()
    return { "lut[a - 1000] > lut[b - 1000] ? a : b", lut = words { 0, 1, 2 } }
  end
  local CALLS = {
    reduce = function(x) return x:reduce(strict()) end,
    scan = function(x) return x:scan(strict())[#x] end,
    reduce_by_key = function(x) return select(2, x:reduce_by_key(x, strict())):max() end,
    segmented_reduce = function(x)
      return x:segmented_reduce({ 0, 0, #x // 2, #x }, strict(), { init = 1000 }):max()
    end,
    sort = function(x)
      return x:sort({ less = { "lut[a - 1000] < lut[b - 1000]", lut = words { 0, 1, 2 } } })[#x]
    end,
    select = function(x) return x:select({ "lut[x - 1000]", lut = words { 1, 1, 1 } }):max() end,
  }
  for name, call in pairs(CALLS) do
    it(name, function()
      for _, n in ipairs(arrays.slice(lengths.sweep(function() call(words { 1000 }) end), 2)) do
        local values = random.new(n):integers(n, 1000, 1002)
        expect.same(reference.reduce(values, math.max), call(words(values)))
      end
    end)
  end
end)

describe("min and max of many floats", function()
  for _, type in ipairs { "f32", "f16 #ci", "f64 #ci" } do
    it("give the best, the first of two zeros, or a NaN, for " .. type, function()
      local rng = random.new(5)
      for name, sign in pairs { min = 1, max = -1 } do
        local items = arrays.map(rng:integers(N, 2, 1000), function(k) return sign * k + 0.0 end)
        local x, zero = gp.buffer(type:match "%S+", items), 0.0
        for _, at in ipairs { N, N // 2, 77, 1 } do
          x[at] = sign * 1.5
          expect.same(sign * 1.5, gp[name](x))
          x[at] = items[at]
        end
        for _, at in ipairs { N, N // 2, 77, 76, 1 } do
          zero = zero * -1.0
          x[at] = zero
          expect.same(1 / zero, 1 / gp[name](x))
        end
        x[N // 3] = 0 / 0
        assert.is_true(gp[name](x) ~= gp[name](x))
      end
    end)
  end
end)
