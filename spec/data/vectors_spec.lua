local gp = require "gpuprim"
local arrays = require "spec.support.arrays"
local expect = require "spec.support.expect"
local random = require "spec.support.random"
local reference = require "spec.support.reference"

local function v3(x, y, z)
  return { x = x, y = y, z = z }
end

describe("a vector", function()
  it("is a struct with no padding, given as a list or by name", function()
    expect.same({ 12, 4, 3, "u8" },
      { gp.f32x3.size, gp.f32x3.align, gp.u8x3.size, gp.u8x3.component.name })
    local x = gp.buffer("i16x3", { { 1, 2, 3 }, v3(4, 5, 6), gp.i16x3 { 7, 8, 9 } })
    expect.same({ v3(1, 2, 3), v3(4, 5, 6), v3(7, 8, 9) }, x)
    expect.same(arrays.positions(9), x:reinterpret "i16")
    expect.error("argument", function() gp.f32x3 { 1, 2 } end, "list of 3")
    expect.error("argument", function() gp.u8x2 { 1, 256 } end, "[2]", "256")
  end)

  it("has arithmetic and geometry in source #sanitize", function()
    local x = gp.buffer("f32x3", { { 3, 0, 4 } })
    local Results = gp.struct("Results", { { "v", "f32x3", 8 }, { "n", "f32", 4 } })
    expect.same({ {
      v = { v3(6.0, 0.5, 8.0), v3(-1.0, 2.0, -2.0), v3(-4.0, 0.0, 3.0), v3(0.75, 0.0, 1.0),
        v3(1.5, 0.5, 2.0), v3(3.0, 1.0, 3.5), v3(1.0, 0.0, 2.0), v3(3.0, 1.0, 4.0) },
      n = { 25.0, 5.0, 5.0, 1.0 },
    } }, x:map({ [[
      f32x3 moved = x;
      moved += x + up / 2;
      return { { moved, 2 + -x, cross(x, up), normalize(x) * 1.25, mix(x, up, 0.5),
                 clamp(x, 1, 3.5), floor(abs(-x / 2)), max(x, up) },
               { dot(x, x), length(x), distance(x + up, up),
                 f32(i32x3(x) == i32x3{ 3, 0, 4 }) } };]],
      up = gp.f32x3 { 0, 1, 0 } }, Results))
  end)
end)

describe("vectors #ci", function()
  local rng = random.new(1)
  local columns = arrays.build(3, function() return rng:numbers("i8", 20011) end)
  local items = arrays.map(columns[1],
    function(x, k) return v3(x, columns[2][k], columns[3][k]) end)
  local function by_component(fold)
    return v3(table.unpack(arrays.map(columns, fold)))
  end
  local function add(a, b)
    return a + b
  end

  it("are summed, and have a least and a mean, by component", function()
    local x = gp.buffer("i8x3", items)
    local sums = by_component(function(column) return reference.reduce(column, add) end)
    expect.same(sums, x:sum())
    expect.same(sums, x:scan()[#items])
    expect.same(by_component(function(column) return reference.reduce(column, math.min) end),
      x:min())
    expect.same(by_component(reference.mean), x:mean())
    expect.same(v3(0, 0, 0), x:slice(1, 0):sum())
  end)

  it("have Lua's operators, with vectors, numbers and lists", function()
    local x = gp.buffer("f32x3", { { 1, 2, 3 }, { 4, 5, 6 } })
    expect.same({ v3(2.0, 3.0, 6.0), v3(12.0, 14.0, 18.0) },
      x * gp.buffer("f32", { 2, 3 }) + { 0, -1, 0 })
    expect.same({ { x = 0.5, y = 1.5 } }, gp.buffer("i32x2", { { 1, 3 } }) / 2)
    expect.same({ v3(1, 2, 3), v3(4, 5, 6) }, x:copy { type = "u8x3" })
  end)

  it("of integers take the numbers of a list as they take a plain one", function()
    local x = gp.buffer("u8x2", { { 2, 150 } })
    expect.same({ { x = 1.0, y = 300.0 } }, x * { 0.5, 2 })
    expect.same({ { x = 1.5, y = -149.0 } }, { x = 3.5, y = 1 } - x)
    expect.same({ { x = -2.0, y = 0.5 } }, x / { -1, 300 })
    expect.same("u8x2", (x + { 1, 2 }).type.name)
    expect.error("argument", function() return x + { 1, 300 } end, "300", "u8")
  end)

  it("are told to name the type of a map that computes numbers", function()
    expect.error("compile", function() gp.buffer("f32x3", 1):map "length(x)":sum() end,
      "name the result's type")
  end)

  it("are fields of structs, and keys", function()
    local Body = gp.struct("Body", { { "cell", "i32x2" }, { "mass", "f32" } })
    local bodies = gp.buffer(Body, { { cell = { 1, 2 }, mass = 1 }, { cell = { 1, 2 }, mass = 2 },
      { cell = { 1, 3 }, mass = 4 } })
    local cells, masses = bodies:field "cell":reduce_by_key(bodies:field "mass")
    expect.same({ { { x = 1, y = 2 }, { x = 1, y = 3 } }, { 3.0, 4.0 } }, { cells, masses })
  end)

  it("are tables to a Lua function, which may give a list #lua54", function()
    local x = gp.buffer("f32x2", { { 1, 2 } })
    expect.same({ { x = 2.0, y = 1.0 } }, x:map(function(v) return { v.y, v.x } end))
    expect.same({ { x = 2.0, y = 0.0 } }, x:map(function(v) return { x = v.y, y = 0 } end))
  end)

  it("leave their names to a script's own struct or helper", function()
    local Own = gp.struct("f32x3", { { "a", "i32" } })
    expect.same({ { a = 2 } }, gp.buffer(Own, { { a = 1 } }):map "f32x3{ x.a + 1 }")
    expect.same({ 7 }, gp.range(1, 1):map { "f32x2{ 6 }.a + x", "struct f32x2 { int a; };" })
  end)
end)
