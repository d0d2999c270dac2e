local gp = require "gpuprim"
local expect = require "spec.support.expect"

describe("reinterpret", function()
  it("shares a buffer's bytes, as items of any size", function()
    local x = gp.buffer("f32", { 1, -2 })
    local bits, bytes = x:reinterpret "u32", x:reinterpret "u8"
    expect.same({ { 0x3f800000, 0xc0000000 }, 8, x:pointer() }, { bits, #bytes, bytes:pointer() })
    bits[2] = 0x40400000
    local Point = gp.struct("Point", { { "x", "f32" }, { "y", "f32" } })
    expect.same({ { x = 1.0, y = 3.0 } }, gp.reinterpret(bytes, Point))
    expect.same({ 3.0 }, bytes:slice(5):reinterpret "f32")
    expect.same({}, bytes:slice(2, 1):reinterpret "f64")
  end)

  it("follows a count", function()
    local count = gp.buffer("i32", { 1 })
    local counted = gp.buffer("i32", { -1, 2 }):first(count)
    local same_size, halves = counted:reinterpret "u32", counted:reinterpret "u16"
    count[1] = 2
    expect.same({ { 0xffffffff, 2 }, { 0xffff, 0xffff } }, { same_size, halves })
  end)

  it("is like a slice in what it keeps alive, and in what it overlaps", function()
    local x = gp.buffer("u32", { 1, 2 })
    x:reinterpret "i32":free()
    local halves = x:reinterpret "u16"
    expect.error("argument", function() halves:slice(1, 2):copy { out = x } end, "overlap")
    x:free()
    expect.error("state", function() return halves[1] end, "freed")
  end)

  it("refuses a view, bytes that are left over, and a start that is not aligned", function()
    local x = gp.buffer("u8", 9)
    expect.error("argument", function() x:reverse():reinterpret "i8" end, "copy")
    expect.error("argument", function() x:reinterpret "u32" end, "9 bytes", "u32")
    expect.error("argument", function() x:slice(2):reinterpret "u32" end, "aligned")
    expect.error("argument", function() x:reinterpret() end, "type")
  end)
end)
