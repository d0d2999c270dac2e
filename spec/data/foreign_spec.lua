-- Foreign memory as far as a script alone can see it. faults/embedding_spec.lua has an engine.
local gp = require "gpuprim"
local expect = require "spec.support.expect"
local kinds = require "spec.support.kinds"
local random = require "spec.support.random"
local reference = require "spec.support.reference"

local words = kinds.words

local function collect()
  for _ = 1, 3 do
    collectgarbage()
    gp.sync()
  end
end

describe("wrap", function()
  it("reads and writes the memory at a pointer, on the device where that is", function()
    local values = random.new(1):numbers("u32", 20000)
    local x = words(values)
    local part = gp.wrap(x:slice(4):pointer(), "u32", 19990, { owner = x })
    assert.equal(x.device, part.device)
    part:sort { out = part }
    table.move(reference.sort(table.move(values, 4, 19993, 1, {})), 1, 19990, 4, values)
    expect.same(values, x)
  end)

  it("keeps its owner alive for as long as it, or a slice of it, is", function()
    local owners = setmetatable({}, { __mode = "k" })
    local function borrowed()
      local owner = { words { 1, 2, 3 } }
      owners[owner] = true
      return gp.wrap(owner[1]:pointer(), "u32", 3, { owner = owner })
    end
    local kept = { borrowed():slice(2) }
    collect()
    expect.same({ 2, 3 }, kept[1])
    assert.is_not_nil(next(owners))
    kept[1] = nil
    collect()
    assert.is_nil(next(owners))

    local x = borrowed()
    local slice = x:slice(1)
    x:free()
    collect()
    assert.is_nil(next(owners))
    expect.error("state", function() return slice[1] end, "freed")
  end)

  it("is seen to overlap the buffer that it points into", function()
    local x = words(100)
    local shifted = gp.wrap(x:slice(2):pointer(), "u32", 99, { owner = x })
    expect.error("argument", function() x:slice(1, 99):sort { out = shifted } end, "overlap")
  end)

  it("takes no items at any address, and counts none of its bytes as ours", function()
    local x = words(1000)
    expect.same({}, gp.wrap(words(0):pointer(), "f64", 0))
    collect()
    local before = gp.stats().bytes_live
    local borrowed = gp.wrap(x:pointer(), "u32", 1000)
    expect.same({ before, #x }, { gp.stats().bytes_live, #borrowed })
  end)

  it("refuses what is no pointer, or no place for the items", function()
    local x = gp.buffer("u8", 64)
    local function refused(reason, ...)
      local arguments = table.pack(...)
      expect.error("argument", function() gp.wrap(table.unpack(arguments, 1, 4)) end, reason)
    end
    for _, junk in ipairs { 4096, 1 << 60, "0x1000", {}, x, io.stdout, false } do
      refused("light userdata", junk, "u8", 1)
    end
    refused("NULL", words(0):pointer(), "u8", 1)
    refused("aligned", x:slice(2):pointer(), "u32", 1)
    refused("negative", x:pointer(), "u8", -1)
    refused("2^48", x:pointer(), "u8", 2 ^ 49)
    refused("owner", x:pointer(), "u8", 1, { owned = x })
  end)
end)

describe("pointer", function()
  it("is refused for a view, and for a buffer that is freed", function()
    local x = words(4)
    expect.error("argument", function() x:reverse():pointer() end, "copy")
    expect.error("argument", function() gp.range(1, 3):pointer() end, "copy")
    x:free()
    expect.error("state", function() x:pointer() end)
  end)

  it("is told apart by pointer_info", function()
    local x, on_cpu = words(4), gp.buffer("u8", 4, { device = "cpu" })
    local info = gp.pointer_info(x:pointer())
    expect.same({ x.device.kind == "cpu" and "host" or "device", x.device.name },
      { info.kind, info.device })
    info = gp.pointer_info(on_cpu:pointer())
    expect.same({ "host", "cpu", "cpu" }, { info.kind, info.device, table.remove(info.reachable) })
  end)
end)

describe("DLPack", function()
  it("carries every number type, with no copy", function()
    for _, name in ipairs { "bool", "i8", "u16", "i32", "u64", "f16", "bf16", "f32", "f64" } do
      local x = gp.buffer(name, random.new(2):numbers(name, 9)):slice(3, 8)
      local y = gp.from_dlpack(x:dlpack())
      expect.same({ x:pointer(), name, x.device.name, x:bytes() },
        { y:pointer(), y.type.name, y.device.name, y:bytes() })
    end
    expect.same({}, gp.from_dlpack(words(0):dlpack()))
  end)

  it("outlives free, whose memory the pool does not hand out again", function()
    local x = words { 5, 6, 7 }
    local first, second = x:dlpack(), x:slice(2):dlpack()
    x:free()
    words { 0, 0, 0 }
    expect.same({ 5, 6, 7 }, gp.from_dlpack(first))
    collect()
    gp.trim()
    words { 0, 0, 0 }
    expect.same({ 6, 7 }, gp.from_dlpack(second))
  end)

  it("evaluates a view, and cuts a buffer to its count", function()
    local x = words { 5, 6, 7 }
    expect.same({ 7, 6, 5 }, gp.from_dlpack(x:reverse():dlpack()))
    expect.same({ 5, 6 }, gp.from_dlpack(x:first(gp.buffer("i32", { 2 })):dlpack()))
  end)

  it("refuses structs, and what is no tensor", function()
    local Pair = gp.struct("Pair", { { "a", "u8" }, { "b", "u8" } })
    expect.error("argument", function() gp.buffer(Pair, 1):dlpack() end, "Pair", "field")
    expect.error("argument", function() gp.from_dlpack(words(0):pointer()) end, "NULL")
    expect.error("argument", function() gp.from_dlpack(words(1)) end, "pointer")
  end)
end)
