local gp = require "gpuprim"
local arrays = require "spec.support.arrays"
local expect = require "spec.support.expect"
local kinds = require "spec.support.kinds"
local lengths = require "spec.support.lengths"
local random = require "spec.support.random"
local reference = require "spec.support.reference"

local words = kinds.words
local N = lengths.several_tiles
local odd, combine = kinds.usual.odd, kinds.usual.combine

describe("select and partition", function()
  local CHOICES = {
    nothing = function() return false end,
    everything = function() return true end,
    ["only the first"] = function(k) return k == 1 end,
    ["only the last"] = function(k) return k == N end,
    ["whole tiles, then none"] = function(k) return k // 16384 % 2 == 0 end,
  }
  for name, chosen in pairs(CHOICES) do
    it("choose " .. name, function()
      local values = arrays.build(N, function(k) return 2 * k + (chosen(k) and 1 or 0) end)
      expect.same(reference.select(values, odd.lua), words(values):select(odd.source))
      expect.same({ reference.partition(values, odd.lua) }, { words(values):partition(odd.source) })
    end)
  end

  it("take flags from a Lua array of booleans, or from a view", function()
    local x = words { 5, 6, 7 }
    expect.same({ 5, 7 }, x:select { true, false, true })
    expect.same({ 6 }, x:select(x:map("i == 1", "bool")))
  end)

  it("show the predicate each offset", function()
    expect.same({ N - 1, N }, words(arrays.positions(N)):select { "i >= from", from = N - 2 })
  end)

  it("give back the filled part of `out`, which may be longer than the input", function()
    local out = words { 9, 9, 9, 9 }
    local chosen = words({ 1, 2, 3 }):select(odd.source, { out = out })
    chosen[1] = 5
    expect.same({ { 5, 3 }, { 5, 3, 9, 9 } }, { chosen, out })
  end)

  it("need a predicate", function()
    expect.error("argument", function() words(3):select() end, "select")
    expect.error("argument", function() words(3):partition() end, "partition")
  end)
end)

describe("runs", function()
  for _, size in ipairs { 1, 2, 32, 4096, 12288, 16384, N } do
    it(("of %d equal keys each are found"):format(size), function()
      local keys = arrays.build(N, function(k) return (k - 1) // size % 2 end)
      local values = random.new(size):numbers("u32", N)
      local x, y = words(keys), words(values)
      expect.same(reference.unique(keys), x:unique())
      expect.same({ reference.run_lengths(keys) }, { x:run_lengths() })
      expect.same({ reference.reduce_by_key(keys, values, combine.lua) },
        { x:reduce_by_key(y, combine.source) })
      expect.same(reference.scan_by_key(keys, values, combine.lua),
        x:scan_by_key(y, combine.source))
    end)
  end

  local EQUAL = "a / 8 == b / 8"
  local WITH_EQUAL = {
    unique = function(x) return x:unique { equal = EQUAL } end,
    ["unique_by_key #slow"] = function(x) return x:unique_by_key(x, { equal = EQUAL }) end,
    ["run_lengths #slow"] = function(x) return x:run_lengths { equal = EQUAL } end,
    reduce_by_key = function(x) return x:reduce_by_key(x, "max", { equal = EQUAL }) end,
  }
  for name, call in pairs(WITH_EQUAL) do
    it("by `equal` are known by their first key in " .. name, function()
      local values = random.new(1):integers(N, 0, 15)
      local expected = reference.unique(values, function(a, b) return a // 8 == b // 8 end)
      expect.same(expected, (call(words(values))))
    end)
  end

  for _, type in ipairs { "u8", "i16" } do
    it(("of %s are found wherever a slice starts and ends #sanitize"):format(type), function()
      local rng = random.new(5)
      for _, mean in ipairs { 1, 3, 40 } do
        local key = 0
        local keys = arrays.build(N, function()
          key = rng:integer(1, mean) == 1 and rng:number(type) or key
          return key
        end)
        local all = gp.buffer(type, keys)
        for _, ends in ipairs { { 1, N }, { 2, N }, { 8, 1046 }, { 16, 1056 }, { 4, 19 } } do
          local x, items = all:slice(table.unpack(ends)), arrays.slice(keys, table.unpack(ends))
          expect.same(reference.unique(items), x:unique())
          expect.same({ reference.run_lengths(items) }, { x:run_lengths() })
        end
      end
    end)
  end

  for _, widths in ipairs { { "u8", "u8" }, { "i16", "f64" }, { "u32", 12 }, { "f64", 72 } } do
    local key_type, value_type = table.unpack(widths)
    local kind = (math.type(value_type) and kinds.record or kinds.number)(value_type)
    it(("of %s keys keep their first %s #sanitize"):format(key_type, kind.name), function()
      local rng = random.new(6)
      local values = arrays.build(N, function() return kind.draw(rng) end)
      local y = gp.buffer(kind.type, values)
      for _, mean in ipairs { 1, 40 } do
        local key = 0
        local keys = arrays.build(N, function()
          key = rng:integer(1, mean) == 1 and rng:integer(0, 100) or key
          return key
        end)
        local x = gp.buffer(key_type, keys)
        expect.same({ reference.unique_by_key(x:totable(), values) }, { x:unique_by_key(y) })
      end
    end)
  end

  it("show `equal` only neighbours, in order", function()
    -- Any other two keys index outside `same`.
    local options = { equal = { "same[b.x - a.x - 1]", same = gp.buffer("bool", { false }) } }
    for _, length in ipairs { 1, 2, 33, N } do
      local x = gp.range(1, length):map("{ i32(x), 0, 0 }", "i32x3"):copy()
      assert.equal(length, #x:unique(options))
      assert.equal(length, #x:run_lengths(options))
      assert.equal(length, #x:reduce_by_key(words(length), "max", options))
    end
  end)

  it("of structs compare by field: padding is ignored, and floats are as everywhere", function()
    local Inner = gp.struct("Inner", { { "tag", "u8" }, { "v", "f32", 2 } })
    local Padded = gp.struct("Padded", { { "flag", "u8" }, { "inner", Inner } })
    local rng = random.new(1)
    local bytes = arrays.build(5000, function(k)
      local zero, nan = rng:pick { 0.0, -0.0 }, rng:pick { 0x7fc00000, 0xffc00001 }
      local v = k % 1000 == 0 and string.pack("ff", zero, 1) or string.pack("fI4", zero, nan)
      local padding = rng:integer(0, 0xffffff)
      return string.pack("BI3BI3", 1, padding, k // 2500, padding) .. v
    end)
    local x = gp.buffer(Padded, table.concat(bytes))
    assert.equal(11, #x:unique())
    expect.same(reference.unique(x:totable()), x:unique())
  end)
end)

describe("reduce_by_key", function()
  it("sums by default, in 64 bits", function()
    local keys, totals = words({ 1, 1, 2 }):reduce_by_key(words { 0xffffffff, 2, 3 })
    expect.same({ { 1, 2 }, { 0x100000001, 3 } }, { keys, totals })
    assert.equal(gp.u64, totals.type)
  end)

  it("applies init once to each run, on the left", function()
    local rng, options = random.new(1), { init = 0x12345678 }
    local keys, values = rng:runs(N, function() return rng:integer(0, 3) end), rng:numbers("u32", N)
    expect.same({ reference.reduce_by_key(keys, values, combine.lua, options) },
      { words(keys):reduce_by_key(words(values), combine.source, options) })
  end)
end)
