-- What differs under LuaJIT. The rest of the specs run there too.
local gp = require "gpuprim"
local expect = require "spec.support.expect"

local function literal(text)
  return assert(load("return " .. text))()
end

describe("under LuaJIT #luajit", function()
  local ffi = rawget(_G, "jit") and require "ffi"

  it("an integer past 2^53 comes back boxed and exact, from every call that gives one", function()
    local Wide = gp.struct("Wide", { { "least", "i64" }, { "most", "u64", 1 } })
    local x = gp.buffer("i64", { 2 ^ 53, 1 })
    local item = gp.buffer(Wide, ("\1\0\0\0\0\0\0\128"):rep(2))[1]
    assert.equal("number", type(x[1]))
    for text, value in pairs {
      ["9007199254740993LL"] = x:sum(),
      ["-9007199254740993LL"] = gp.i64(literal "-9007199254740993LL").value,
      ["-9223372036854775807LL"] = item.least,
      ["9223372036854775809ULL"] = item.most[1],
      ["18446744073709551615ULL"] = gp.buffer("u64", { -1 }):totable()[1],
    } do
      assert.equal(text, tostring(value))
    end
  end)

  it("a boxed integer serves as an item, a parameter, a bound or a length", function()
    local big = literal "9007199254740993LL"
    local x = gp.range(big, big + 2):copy()
    expect.same({ big + 1, big + 2 }, x:select { "x > big", big = big })
    expect.same({ 2 }, x:lower_bound { big + 1 })
    assert.equal(3, #gp.buffer("u8", literal "3ULL"))
  end)

  it("a uint64_t with its top bit set is never taken for negative", function()
    local top = literal "18446744073709551615ULL"
    expect.same({ 2 ^ 64 }, gp.buffer("f64", { top }))
    expect.error("argument", function() gp.buffer("i64", { top }) end, "18446744073709551615")
    expect.error("argument", function() gp.range(top, top) end, "18446744073709551615")
    local ends = gp.buffer("u64", { 1, top - 1 })
    expect.same({ 1, 1 }, ends:histogram { bins = 2, range = { 0, top } })
    expect.same({ 3 }, gp.buffer("i64", { -1, 5 }):lower_bound { top })
    expect.same({ 2 ^ 64 }, gp.buffer("f64", 1):map { "f64(top)", top = top }:copy())
  end)

  it("any whole number is an i64 parameter, and a float keeps the sign of zero", function()
    expect.same({ 3 }, gp.buffer("i64", { 7 }):map { "x / k", k = 2.0 }:copy())
    assert.equal(-math.huge, 1 / gp.buffer("f32", { -1 / math.huge })[1])
  end)

  it("an FFI struct or array of the right size serves as an item, and for set", function()
    local Body = gp.struct("Body", { { "pos", "f32", 2 }, { "is_lit", "bool" } })
    local CBody = ffi.typeof "struct { float pos[2]; uint8_t is_lit; }"
    local array = ffi.new(ffi.typeof("$[2]", CBody), { { { 1, 2 }, 1 }, { { 3, 4 }, 0 } })
    local first, second = { pos = { 1, 2 }, is_lit = true }, { pos = { 3, 4 }, is_lit = false }
    local x = gp.buffer(Body, 2)
    expect.same({ first, second }, x:set(array))
    expect.same({ first, second }, gp.buffer(Body, array))
    x[1], x[2] = array[1], CBody({ 1, 2 }, 1)
    expect.same({ second, first }, x)
    x[1] = { pos = array[0].pos, is_lit = true }
    expect.same({ first, second }, { x[1], Body(array[1]).value })

    local function refused(item, ...) expect.error("argument", function() x[1] = item end, ...) end
    refused(array, "24 bytes, but must have 12")
    refused(CBody({ 0, 0 }, 2), "neither 0 nor 1")
    refused(array + 1, "cannot hold")
    expect.error("argument", function() gp.buffer("i64", 1):set(array + 1) end, "must be a table")
    expect.error("argument", function() x:set(ffi.new "float[4]") end, "16 bytes")
    expect.same({ first, first }, x)
  end)

  it("wrap takes the FFI's arrays and pointers, and keeps an array alive", function()
    local array = ffi.new("uint32_t[?]", 3, { 3, 1, 2 })
    local tail = gp.wrap(array + 1, "u32", 2)
    tail[2] = 9
    assert.equal(9, array[2])
    local x = gp.wrap(ffi.new("uint32_t[1000]", 7), "u32", 1000)
    collectgarbage()
    for _ = 1, 100 do
      ffi.new("uint32_t[1000]")
    end
    assert.equal(7, ffi.cast("uint32_t *", x:pointer())[999])
    assert.equal("host", gp.pointer_info(array).kind)
    expect.error("argument", function() gp.wrap(array, "u32", 4) end, "12 bytes")
    expect.error("argument", function() gp.wrap(ffi.new("double", 1), "f64", 1) end, "pointer")
  end)
end)
