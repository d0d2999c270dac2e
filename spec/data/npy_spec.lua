local gp = require "gpuprim"
local arrays = require "spec.support.arrays"
local child = require "spec.support.child"
local expect = require "spec.support.expect"
local random = require "spec.support.random"

local function saved_and_loaded(x, options)
  local folder <close> = child.folder()
  local path = folder.path .. "/it's a file.npy"
  x:save(path)
  return gp.load(path, options)
end

local function noise(bytes)
  local rng = random.new(bytes)
  return table.concat(arrays.build(bytes, function() return string.char(rng:integer(0, 255)) end))
end

describe("a .npy file", function()
  it("keeps every bit of every number type, and compiles nothing", function()
    local before = gp.stats().launches
    for name in ("i8 i16 i32 i64 u8 u16 u32 u64 f16 f32 f64"):gmatch "%S+" do
      for _, n in ipairs { 0, 1, 1000 } do
        local bytes = noise(n * gp[name].size)
        local loaded = saved_and_loaded(gp.buffer(name, bytes))
        assert.equal(gp[name], loaded.type)
        expect.bytes(bytes, loaded:bytes())
      end
    end
    expect.same({ true, false }, saved_and_loaded(gp.buffer("bool", { true, false })))
    assert.equal(before, gp.stats().launches)
  end)

  it("is whole across the pieces in which it moves", function()
    local Odd = gp.struct("Odd", { { "bytes", "u8", 1021 } })
    local bytes = noise(1031):rep(1021 * 9)
    expect.bytes(bytes, saved_and_loaded(gp.buffer(Odd, bytes)):bytes())
  end)

  it("keeps a struct's layout, and none of what was in its padding", function()
    local Inner = gp.struct("Inner", { { "a", "u8" }, { "b", "u16" } })
    local Outer = gp.struct("Outer", { { "one", "u8", 1 }, { "inner", Inner, 2, offset = 4 } },
      { size = 16 })
    local x = gp.buffer(Outer, "1...2.345.67....")
    local loaded = saved_and_loaded(x)
    expect.same(x:totable(), loaded)
    expect.bytes("1\0\0\0002\000345\00067\0\0\0\0", loaded:bytes())
    expect.same({ 50 + 53 }, loaded:map("x.inner[0].a + x.inner[1].a", "i32"))
  end)

  it("takes the items of a view, as far as its count", function()
    local count = gp.buffer("i32", { 3 })
    expect.same({ 10, 21, 32 }, saved_and_loaded(gp.range(1, 9):first(count):map "10 * x + i"))
  end)

  it("loads onto the device that is named", function()
    local x = gp.buffer("i32", { 1, 2 })
    assert.equal(gp.device(), saved_and_loaded(x).device)
    assert.equal("cpu", saved_and_loaded(x, { device = "cpu" }).device.name)
    expect.error("argument", function() saved_and_loaded(x, { devcie = "cpu" }) end,
      "load: unknown option 'devcie'; did you mean 'device'")
  end)

  it("is not made of what NumPy or the buffer cannot give", function()
    local freed = gp.buffer("i32", 1)
    freed:free()
    expect.error("state", function() saved_and_loaded(freed) end, "save: ")
    expect.error("argument", function() saved_and_loaded(gp.buffer("bf16", 1)) end, "bf16", "f32")
    expect.error("argument", function() saved_and_loaded(gp.discard("u8", 0)) end, "be written")
    expect.error("argument", function() gp.save({ 1 }, "x.npy") end, "save: ", "gp.buffer")
    expect.error("argument", function() gp.range(1, 2):save() end, "save: ", "path", "nil")
    expect.error("argument", function() gp.load "a\0b" end, "load: ", "zero byte", "npy_spec.lua:")
  end)
end)
