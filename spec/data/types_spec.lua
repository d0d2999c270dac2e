local gp = require "gpuprim"
local arrays = require "spec.support.arrays"
local expect = require "spec.support.expect"
local numbers = require "spec.support.numbers"
local random = require "spec.support.random"

local function refused(type, value)
  expect.error("argument", function() gp.buffer(type, { value }) end)
  expect.error("argument", function() gp[type](value) end)
end

describe("a type", function()
  it("has a name, a size and an alignment", function()
    for _, name in ipairs(numbers.all) do
      local size = numbers.bits(name) // 8
      expect.same({ name, size, size }, { gp[name].name, gp[name].size, gp[name].align })
    end
    expect.same({ "bool", 1, 1 }, { gp.bool.name, gp.bool.size, gp.bool.align })
  end)

  it("goes by name or as an object", function()
    assert.equal(gp.f32, gp.buffer("f32", 1).type)
    assert.equal(gp.f32, gp.buffer(gp.f32, 1).type)
  end)

  it("that does not exist is named in the error", function()
    expect.error("argument", function() gp.buffer("float32", 1) end, "buffer", "float32")
    expect.error("argument", function() gp.buffer(nil, 1) end)
    expect.error("argument", function() gp.buffer({}, 1) end)
  end)

  it("makes typed values, which serve as items", function()
    expect.same({ 0.5, 2.0 }, gp.buffer("f32", { gp.f32(0.5), 2 }))
  end)
end)

describe("a Lua value", function()
  for _, type in ipairs(numbers.integers) do
    it(("keeps its value and C's bytes as %s"):format(type), function()
      local values = arrays.join({ numbers.limits(type) }, random.new(1):numbers(type, 100))
      local format = (type:find "^u" and "I" or "i") .. gp[type].size
      local x = gp.buffer(type, values)
      expect.same(values, x)
      expect.bytes(string.pack(format:rep(#values), table.unpack(values)), x:bytes())
    end)
  end

  it("just outside an integer type is refused", function()
    for _, type in ipairs { "i8", "i16", "i32", "u8", "u16", "u32" } do
      local least, greatest = numbers.limits(type)
      refused(type, least - 1)
      refused(type, greatest + 1)
    end
    refused("i64", 2 ^ 63)
    refused("u64", 2 ^ 64)
  end)

  it("that is not whole is refused by every integer type", function()
    for _, type in ipairs(numbers.integers) do
      for _, value in ipairs { 3.5, math.huge, -math.huge, numbers.NAN, "3", true, {} } do
        refused(type, value)
      end
      expect.same({ 3 }, gp.buffer(type, { 3.0 }))
    end
  end)

  it("that does not fit is reported with its position", function()
    local values = arrays.filled(100, 1)
    for _, bad in ipairs { 3.5, 300, "seven" } do
      values[77] = bad
      expect.error("argument", function() gp.buffer("u8", values) end, "77", tostring(bad), "u8")
    end
    values[77] = nil
    expect.error("argument", function() gp.buffer("u8", values) end, "77")
  end)

  it("wraps into u64 as string.pack does", function()
    expect.bytes(("\255"):rep(8), gp.buffer("u64", { -1 }):bytes())
    expect.same({ math.mininteger }, gp.buffer("u64", string.pack("I8", 1 << 63)))
  end)

  it("is a boolean as bool", function()
    local x = gp.buffer("bool", { true, false, true })
    expect.same({ true, false, true }, x)
    expect.bytes("\1\0\1", x:bytes())
    refused("bool", "yes")
  end)

  for _, type in ipairs(numbers.floats) do
    it(("rounds to the nearest %s, ties to even"):format(type), function()
      local rng = random.new(2)
      local values = arrays.join(
        { 0.0, -0.0, math.huge, -math.huge, numbers.NAN, 1, 0.1, 257, 259, 2049, 2051, 65519 },
        { (1 << 24) + 1, (1 << 24) + 3, 2 ^ -24, 2 ^ -25, 3 * 2 ^ -25, 2 ^ -133, 2 ^ -149 },
        { 1 + 2 ^ -11 + 2 ^ -40, 1 + 2 ^ -8 + 2 ^ -40 }, -- wrong if rounded to f32 on the way
        arrays.build(5000, function() return (rng:float() - 0.5) * 2.0 ^ rng:integer(-30, 16) end)
      )
      local rounded = arrays.map(values, function(value) return numbers.round(type, value) end)
      expect.same(rounded, gp.buffer(type, values))
      refused(type, "1.5")
    end)
  end
end)

describe("on the device", function()
  local EDGES = { 0.9, -0.9, 1.5, -1.5, 1e30, -1e30, math.huge, -math.huge, numbers.NAN }
  for _, power in ipairs { 7, 8, 15, 16, 31, 32, 63, 64 } do
    local edge = 2 ^ power
    for _, near in ipairs { edge, edge - 0.5, edge * (1 - 2 ^ -24), edge + 1 } do
      table.move({ near, -near }, 1, 2, #EDGES + 1, EDGES)
    end
  end

  local BY_DEFAULT = { f16 = {}, f32 = { "i32", "u8" }, f64 = { "u64" } }
  for _, from in ipairs { "f16", "f32", "f64" } do
    for to, tag in numbers.sample(numbers.integers, table.unpack(BY_DEFAULT[from])) do
      it(("%s to %s is cut toward zero and saturates%s"):format(from, to, tag), function()
        local values = arrays.map(EDGES, function(value) return numbers.round(from, value) end)
        local expected = arrays.map(values, function(value) return numbers.saturate(to, value) end)
        expect.same(expected, gp.buffer(from, values):copy { type = to })
      end)
    end
  end

  for type, tag in numbers.sample({ "f16", "bf16" }, "f16") do
    it(("every %s widens to f32 exactly, and narrows back%s"):format(type, tag), function()
      local bits = arrays.build(1 << 16, function(k) return k - 1 end)
      local x = gp.buffer(type, gp.buffer("u16", bits):bytes())
      local wide = x:copy { type = "f32" }
      expect.same(x:totable(), wide)
      expect.same(x:totable(), wide:copy { type = type })
    end)

    it(("f32 rounds to the nearest %s%s"):format(type, tag), function()
      local values = arrays.join(random.new(3):awkward_floats("f32", 20000),
        { 257, 259, 2049, 2051, 65519, 65520, 2 ^ -24, 2 ^ -25, 3 * 2 ^ -25, 2 ^ 127 * 1.999 })
      local x = gp.buffer("f32", values)
      local expected = arrays.map(x:totable(), function(v) return numbers.round(type, v) end)
      expect.same(expected, x:copy { type = type })
    end)
  end

  it("operators see f16 as f32", function()
    local x = gp.buffer("f16", { 2048, 60000 })
    expect.same({ 2049.0, 60001.0 }, x:map("sizeof(x) == 4 ? x + 1 : 0", "f32"))
  end)

  it("integers wrap into narrower ones", function()
    local x = gp.buffer("i64", { 1, -1, 127, 128, 300, 1 << 40 })
    expect.same({ 1, -1, 127, -128, 44, 0 }, x:copy { type = "i8" })
  end)
end)
