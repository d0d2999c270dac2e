local gp = require "gpuprim"
local arrays = require "spec.support.arrays"
local expect = require "spec.support.expect"
local lengths = require "spec.support.lengths"
local random = require "spec.support.random"

local function one_to(n)
  return gp.buffer("u32", arrays.positions(n))
end

describe("a buffer", function()
  it("starts as zeros, even in memory that was used before", function()
    for _, n in ipairs(lengths.classes) do
      gp.buffer("u32", arrays.filled(n, 7)):free()
      expect.same(arrays.filled(n, 0), gp.buffer("u32", n))
    end
  end)

  it("takes values or raw bytes, and gives either back", function()
    expect.same({ 1, 770 }, gp.buffer("u16", "\1\0\2\3"))
    expect.same("\1\0\2\3", gp.buffer("u16", { 1, 770 }):bytes())
    expect.same({}, gp.buffer("u16", ""))
    expect.same("", gp.buffer("u16", {}):bytes())
    expect.error("argument", function() gp.buffer("u16", "abc") end, "buffer", "3")
  end)

  it("carries megabytes both ways", function()
    local bytes = gp.buffer("u64", random.new(1):numbers("u64", 100003)):bytes():rep(23) .. "end"
    expect.bytes(bytes, gp.buffer("u8", bytes):bytes())
  end)

  it("has a length, a type and a device", function()
    local x = gp.empty("i16", 5)
    assert.equal(5, #x)
    assert.equal(gp.i16, x.type)
    assert.equal(gp.device(), x.device)
  end)

  it("takes a whole float as a length or position", function()
    local x = gp.buffer("u32", 1e3)
    x[1e3] = 5
    expect.same({ 1000, 5, 10 }, { #x, x[1e3], #x:slice(1e0, 1e1) })
  end)

  it("refuses any other length", function()
    for _, n in ipairs { -1, 2.5, 0 / 0, math.huge, true } do
      expect.error("argument", function() gp.buffer("u32", n) end, "buffer")
      expect.error("argument", function() gp.empty("u32", n) end, "empty")
    end
    expect.error("argument", function() gp.buffer "u32" end)
  end)

  it("reads nil outside its items, so that ipairs works #lua54", function()
    local x, seen = one_to(3), {}
    for k, item in ipairs(x) do
      seen[k] = item
    end
    expect.same({ 1, 2, 3 }, seen)
    for _, position in ipairs { 0, -1, 4, 1.5, math.maxinteger, math.mininteger } do
      assert.is_nil(x[position])
    end
  end)

  it("refuses a write outside its items, or of a value that does not fit", function()
    local x = one_to(3)
    for _, position in ipairs { 0, -1, 4, 1.5, "type" } do
      expect.error("argument", function() x[position] = 9 end, tostring(position))
    end
    expect.error("argument", function() x[2] = -5 end, "-5")
    expect.error("argument", function() x[2] = nil end)
    expect.same({ 1, 2, 3 }, x)
  end)

  it("is overwritten by set and fill, which return it", function()
    local x = one_to(3)
    assert.equal(x, x:set { 7, 8, 9 })
    expect.same({ 7, 8, 9 }, x)
    expect.same({ 4, 5, 6 }, x:set(string.pack("I4I4I4", 4, 5, 6)))
    assert.equal(x, x:fill(0x01020304))
    expect.same(arrays.filled(3, 0x01020304), x)
  end)

  it("is filled at any length, and no further", function()
    for _, n in ipairs(lengths.sweep(function() gp.empty("u32", 1):fill(0) end)) do
      local x = gp.buffer("u32", n + 2)
      x:slice(2, n + 1):fill(0x61626364)
      expect.bytes("\0\0\0\0" .. ("dcba"):rep(n) .. "\0\0\0\0", x:bytes())
    end
  end)

  it("is filled with a struct", function()
    local Odd = gp.struct("Odd", { { "bytes", "u8", 3 } })
    expect.bytes(("abc"):rep(4099), gp.empty(Odd, 4099):fill({ bytes = { 97, 98, 99 } }):bytes())
  end)

  it("is left whole by a set that fails", function()
    local x = one_to(3)
    for _, values in ipairs { { 7, 8 }, { 7, 8, 9, 10 }, { 7, 8, "nine" }, "four", 7 } do
      expect.error("argument", function() x:set(values) end, "set")
    end
    expect.error("argument", function() x:fill(0.5) end, "fill", "0.5")
    expect.same({ 1, 2, 3 }, x)
  end)

  it("takes writes in order with queued work, and copies their values at once", function()
    local x, values, snapshots = gp.buffer("u32", 3), {}, {}
    for round = 1, 200 do
      values[1], values[2], values[3] = round, round, round
      x:set(values)
      x[2] = 0
      snapshots[round] = x:copy()
    end
    expect.same(arrays.build(200, function(round) return { round, 0, round } end), snapshots)
  end)

  it("prints its type, length, device, and first and last items", function()
    local text = tostring(gp.buffer("i32", arrays.build(5000, function(k) return k + 70000 end)))
    expect.contains(text, "i32", "5000", gp.device().name, "70001", "75000")
    assert.is_true(#text < 300)
    expect.contains(tostring(gp.buffer("f64", 0)), "f64", "0")
  end)
end)

describe("a slice", function()
  it("is inclusive, counts negatives from the end, and may be empty", function()
    local x = one_to(5)
    expect.same({ 2, 3, 4 }, x:slice(2, 4))
    expect.same({ 3, 4, 5 }, x:slice(3))
    expect.same({ 4, 5 }, x:slice(-2))
    expect.same({ 2, 3, 4 }, x:slice(-4, -2))
    expect.same({ 3 }, x:slice(2, 4):slice(2, -2))
    expect.same({ {}, {}, {}, {} }, { x:slice(1, 0), x:slice(3, 2), x:slice(6, 5), x:slice(6) })
  end)

  it("out of range is an error", function()
    local x = one_to(5)
    for _, range in ipairs { { 0, 2 }, { 2, 6 }, { 4, 2 }, { 7 }, { -6 }, { 1.5 }, {},
      { 1, math.maxinteger }, { math.mininteger, 1 } } do
      expect.error("argument", function() x:slice(table.unpack(range)) end, "slice")
    end
  end)

  it("shares memory", function()
    local x = one_to(5)
    local middle = x:slice(2, 4)
    middle[1], x[4] = 20, 40
    expect.same({ { 1, 20, 3, 40, 5 }, { 20, 3, 40 } }, { x, middle })
    assert.is_nil(middle[4])
  end)

  it("keeps that memory alive", function()
    local tail = one_to(1000):slice(999)
    collectgarbage()
    collectgarbage()
    gp.buffer("u32", 1000)
    expect.same({ 999, 1000 }, tail)
  end)
end)

describe("copy", function()
  it("gives a buffer of its own", function()
    local x = one_to(3)
    local copy = x:copy()
    x[1] = 9
    expect.same({ 1, 2, 3 }, copy)
  end)

  it("converts to `type`, or to the type of `out`", function()
    local out = gp.empty("f64", 3)
    expect.same({ 1.0, 2.0, 3.0 }, one_to(3):copy { type = "f64" })
    assert.equal(out, one_to(3):copy { out = out })
    expect.same({ 1.0, 2.0, 3.0 }, out)
  end)

  it("does not convert between a struct and anything else", function()
    local Wrapped = gp.struct("Wrapped", { { "v", "u32" } })
    expect.error("argument", function() one_to(3):copy { type = Wrapped } end, "Wrapped")
    expect.error("argument", function() gp.buffer(Wrapped, 3):copy { out = one_to(3) } end)
  end)
end)

describe("free", function()
  local USES = {
    function(x) return #x end,
    function(x) return x[1] end,
    function(x) x[1] = 1 end,
    function(x) return x:totable() end,
    function(x) return x:bytes() end,
    function(x) return x:set { 1, 2, 3 } end,
    function(x) return x:fill(1) end,
    function(x) return x:slice(1) end,
    function(x) return x:reverse() end,
    function(x) return one_to(3):copy { out = x } end,
    function(x) return one_to(3):map({ "lut[i]", lut = x }):copy() end,
  }

  it("makes every later use a state error, but a second free does nothing", function()
    local x = one_to(3)
    x:free()
    x:free()
    for _, use in ipairs(USES) do
      expect.error("state", function() use(x) end)
    end
    expect.contains(tostring(x), "free")
  end)

  it("reaches slices and views made before", function()
    local x, other = one_to(3), one_to(3)
    local views = { x:slice(2), x:reverse(), x:map "x + 1", gp.zip { a = other, b = x },
      other:gather(x), other:map { "lut[i]", lut = x }, other:first(x:slice(1, 1)) }
    x:free()
    for _, view in ipairs(views) do
      expect.error("state", function() view:totable() end)
    end
  end)

  it("happens at the end of a <close> variable's scope", function()
    local escaped
    do
      local x <close> = one_to(3)
      escaped = x
    end
    expect.error("state", function() escaped:totable() end)
  end)

  it("of a slice or view leaves the buffer", function()
    local x = one_to(3)
    for _, part in ipairs { x:slice(2), x:reverse() } do
      part:free()
      expect.error("state", function() part:totable() end)
    end
    expect.same({ 1, 2, 3 }, x)
  end)

  it("does not disturb work already queued", function()
    local n = lengths.several_tiles
    local x = one_to(n)
    local copy = x:copy()
    x:free()
    gp.buffer("u32", n):fill(7)
    expect.same(arrays.positions(n), copy)
  end)
end)
