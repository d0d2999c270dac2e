local gp = require "gpuprim"
local arrays = require "spec.support.arrays"
local expect = require "spec.support.expect"
local kinds = require "spec.support.kinds"
local lengths = require "spec.support.lengths"
local numbers = require "spec.support.numbers"
local random = require "spec.support.random"
local reference = require "spec.support.reference"
local trial = require "spec.support.trial"

local words = kinds.words
local combine = kinds.usual.combine

describe("scan", function()
  it("sums by default", function()
    expect.same({ 3, 4, 7, 9 }, words({ 3, 1, 3, 2 }):scan())
  end)

  it("never swaps operands", function()
    local Line = gp.struct("Line", { { "m", "i32" }, { "c", "i32" } })
    local lines = gp.buffer(Line, { { m = 2, c = 1 }, { m = 3, c = 1 }, { m = 5, c = 2 } })
    expect.same({ { m = 2, c = 1 }, { m = 6, c = 4 }, { m = 30, c = 22 } },
      lines:scan "{ a.m * b.m, a.c * b.m + b.c }")
  end)

  it("applies init once, on the left", function()
    for _, n in ipairs(arrays.join({ 513 }, lengths.classes)) do
      local values, options = random.new(n):numbers("u32", n), { init = 0x12345678 }
      expect.same(reference.scan(values, combine.lua, options),
        words(values):scan(combine.source, options))
      expect.same(arrays.slice(arrays.positions(n + 1), 2),
        words(arrays.filled(n, 1)):scan { init = 1 })
    end
  end)

  it("is not narrowed by init", function()
    expect.same({ 0, 1 << 40, (1 << 40) + 1 },
      gp.buffer("i64", { 1 << 40, 1, 0 }):scan { exclusive = true, init = 0 })
  end)

  it("needs init to be exclusive, except for sum and product", function()
    local x = words { 2, 3, 4 }
    expect.same({ 0, 2, 5 }, x:scan { exclusive = true })
    expect.same({ 1, 2, 6 }, x:scan("product", { exclusive = true }))
    expect.error("argument", function() x:scan("max", { exclusive = true }) end, "scan", "init")
    expect.error("argument", function() x:scan("a + b", { exclusive = true }) end, "init")
  end)

  local WIDENED = { bool = "i32", i8 = "i32", u8 = "u32", i16 = "i32", u16 = "u32", i32 = "i32",
    u32 = "u32", i64 = "i64", u64 = "u64", f16 = "f32", bf16 = "f32", f32 = "f32", f64 = "f64" }
  for type, tag in numbers.sample(arrays.join({ "bool" }, numbers.all), "bool", "u8", "f16") do
    it(("sums %s in %s%s"):format(type, WIDENED[type], tag), function()
      local sums = gp.buffer(type, arrays.filled(4099, type == "bool" or 1)):scan()
      assert.equal(gp[WIDENED[type]], sums.type)
      assert.is_true(sums[4099] == 4099)
    end)
  end

  it("computes in `type`, else in the type of `out`", function()
    local large = words { 0xffffffff, 2 }
    expect.same({ 0xffffffff, 1 }, large:scan())
    expect.same({ 0xffffffff, 0x100000001 }, large:scan { out = gp.empty("i64", 2) })
    expect.same({ 0xffffffff, 0x100000001 }, large:scan { type = "i64" })
    expect.same({ 0xffffffff, 1 }, large:scan { type = "u32", out = gp.empty("i64", 2) })
  end)

  it("keeps no state from call to call", function()
    local runs = { trial.new("scan", 40000), trial.new("select", 30000), trial.new("scan", 15000),
      trial.new("reduce_by_key", 20000), trial.new("scan exclusive", 41000) }
    local results = arrays.build(4 * #runs, function(k) return runs[k % #runs + 1]:call() end)
    for k, result in ipairs(results) do
      runs[k % #runs + 1]:check(result)
    end
  end)
end)

describe("scan_by_key", function()
  it("starts each run from init", function()
    local run = trial.new("scan_by_key", lengths.several_tiles)
    local keys, values = table.unpack(run.values)
    for _, options in ipairs { { init = 0x12345678 }, { init = 0x12345678, exclusive = true } } do
      expect.same(reference.scan_by_key(keys, values, combine.lua, options),
        gp.scan_by_key(run.inputs[1], run.inputs[2], combine.source, options))
    end
  end)

  it("sums by default, widens narrow values, and takes `equal`", function()
    local keys, values = words { 10, 11, 20, 10 }, gp.buffer("u8", { 200, 200, 1, 2 })
    expect.same({ 200, 400, 1, 2 }, keys:scan_by_key(values, { equal = "a / 10 == b / 10" }))
  end)
end)

describe("adjacent_difference", function()
  it("gives the first item, then b - a", function()
    expect.same({ 5, 2, -4 }, gp.buffer("i32", { 5, 7, 3 }):adjacent_difference())
  end)
end)
