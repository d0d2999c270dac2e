local gp = require "gpuprim"
local arrays = require "spec.support.arrays"
local expect = require "spec.support.expect"
local random = require "spec.support.random"

-- { visit(x, y, z), ... } with x running fastest, all from 0.
local function over_cells(sizes, visit)
  local results = {}
  for z = 0, sizes[3] - 1 do
    for y = 0, sizes[2] - 1 do
      for x = 0, sizes[1] - 1 do
        results[#results + 1] = visit(x, y, z)
      end
    end
  end
  return results
end

local SHAPES = { { 1, 1, 1 }, { 37, 1, 1 }, { 1, 5, 3 }, { 67, 83, 3 }, { 4, 0, 2 },
  { 5, 3, 2 }, { 6, 3, 2 }, { 7, 2, 1 } }

describe("each over a grid", function()
  it("sees its cell and the sizes, given in order or by name #ci", function()
    for k, sizes in ipairs(SHAPES) do
      local out = gp.buffer("i64", sizes[1] * sizes[2] * sizes[3])
      gp.each(k == 2 and { width = 37 } or sizes,
        { "out[i] = ix + 100 * iy + 10000 * iz + 1000000 * (width + height * depth);", out = out })
      expect.same(over_cells(sizes, function(x, y, z)
        return x + 100 * y + 10000 * z + 1000000 * (sizes[1] + sizes[2] * sizes[3])
      end), out)
    end
  end)

  it("gives a Lua function its cell from 1 #lua54 #ci", function()
    local out = gp.buffer("i32", 6)
    gp.each({ 3, 2 }, function(k, x, y, z) out[k] = 100 * z + 10 * y + x end)
    expect.same({ 111, 112, 113, 121, 122, 123 }, out)
  end)

  it("leaves those names to a script's own, and to the plain form #ci", function()
    local out = gp.buffer("i32", 2)
    gp.each({ 2 },
      { "int iy = 7; out[i] = width + depth(ix) + iy;", "int depth(int ix) { return ix; }",
      out = out, width = 20 })
    expect.same({ 27, 28 }, out)
    expect.error("compile", function() gp.each(2, { "out[i] = ix;", out = out }) end, "ix")
  end)

  it("refuses sizes that make no grid", function()
    expect.error("argument", function() gp.each({ 2, width = 2 }, "") end, "twice")
    expect.error("argument", function() gp.each({ 2, -1 }, "") end, "height")
    expect.error("argument", function() gp.each({ 1, 1, 1, 1 }, "") end, "three sizes")
    expect.error("argument", function() gp.each({ widht = 2 }, "") end, "width")
    expect.error("argument", function() gp.each({ 2 ^ 30, 2 ^ 30 }, "") end, "2^48")
  end)
end)

describe("a stencil", function()
  it("takes options that its table inherits", function()
    local options = setmetatable({}, { __index = { width = 2, edge = 9, type = "i64" } })
    local view = gp.buffer("i32", { 1, 2, 3, 4 }):stencil("at(1)", options)
    expect.same({ 2, 9, 4, 9 }, view)
    assert(view.type == gp.i64)
  end)

  local EDGES = {
    clamp = function(at, size) return math.max(math.min(at, size - 1), 0) end,
    ["wrap #ci"] = function(at, size) return at % size end,
    ["-7 #ci"] = function(at, size) return at >= 0 and at < size and at or nil end,
  }
  for name, place in pairs(EDGES) do
    it("reads its neighbours, with the edge " .. name .. " #sanitize", function()
      for _, sizes in ipairs(SHAPES) do
        local items = random.new(1):integers(sizes[1] * sizes[2] * sizes[3], -999, 999)
        local function at(x, y, z)
          x, y, z = place(x, sizes[1]), place(y, sizes[2]), place(z, sizes[3])
          return x and y and z and items[(z * sizes[2] + y) * sizes[1] + x + 1] or -7
        end
        local edge = name:match "%S+"
        expect.same(over_cells(sizes, function(x, y, z)
          return at(x, y, z) + 2 * at(x - 1, y, z) + 3 * at(x + 1, y - 2, z)
            + 5 * at(x, y + 1, z + 1)
            + 7 * at(x - 100 * y, y, z - 1)
            + 11 * at(x + 2, y, z) + 13 * at(x - 3, y, z) + 17 * at(x + x % 7 - 3, y, z) + z
        end), gp.buffer("i32", items):stencil(
          "x + 2 * at(-1) + 3 * at(1, -2) + 5 * at(0, 1, 1) + 7 * at(-100 * iy, 0, -1) \z
            + 11 * at(2) + 13 * at(-3) + 17 * at(ix % 7 - 3) + iz",
          { width = sizes[1], height = sizes[2], edge = tonumber(edge) or edge }))
      end
    end)
  end

  it("gives the same items under other views #ci", function()
    local x = gp.random("u8", 30 * 9, 1):copy { type = "i32" }
    local view = x:stencil("at(-2) - at(1, 1) * i", { width = 30 })
    local items = arrays.build(#x, function(k)
      local column, row = (k - 1) % 30, (k - 1) // 30
      return x[row * 30 + math.max(column - 2, 0) + 1]
        - x[math.min(row + 1, 8) * 30 + math.min(column + 1, 29) + 1] * (k - 1)
    end)
    expect.same(arrays.build(2 * #x, function(k) return items[(k - 1) % #x + 1] + k - 1 end),
      gp.concat { view, view }:map "x + i":copy())
  end)

  it("finds its neighbours in the largest grids of each kernel #ci", function()
    for _, height in ipairs { 46339, 3000000000 } do
      local n = 46341 * height
      expect.same({ n - 46341 - 1 + 46339, n - 46341 + 46340 },
        gp.range(1, n):stencil("at(0, -1) + ix + (iy + 1 - height)", { width = 46341 }):slice(-2))
    end
  end)

  it("gives a Lua function `at` and the position #lua54 #ci", function()
    local x = gp.buffer("i32x2", { { 1, 0 }, { 2, 0 }, { 3, 0 }, { 4, 0 } })
    expect.same({ 2.5, 4.0, 4.5, 6.0 }, x:stencil(function(at, k) return at(0, 1).x / 2 + k end,
      { width = 2, type = "f64" }))
  end)

  it("refuses a grid that its items do not fill, a bad edge, and itself as `out`", function()
    local x = gp.buffer("i32", 10)
    expect.error("argument", function() x:stencil("x", { width = 3 }) end, "10 items", "3 by 3")
    expect.error("argument", function() x:stencil("x", { edge = "mirror" }) end, "clamp")
    expect.error("argument", function() x:stencil("x", { edge = "wrap\0" }) end, "edge")
    expect.error("argument", function() x:stencil("x", { edge = 0.5 }) end, "edge", "i32")
    expect.error("argument", function() x:stencil "at(1)":copy { out = x } end, "overlap")
  end)
end)

describe("transpose", function()
  local function turned(items, width)
    return over_cells({ #items // width, width, 1 },
      function(x, y) return items[x * width + y + 1] end)
  end
  local function check(type)
    for _, sizes in ipairs { { 1, 1 }, { 3, 0 }, { 3, 7001 }, { 7001, 2 }, { 64, 128 },
      { 131, 197 } } do
      local items = random.new(1):numbers(type, sizes[1] * sizes[2])
      expect.same(turned(items, sizes[1]), gp.buffer(type, items):transpose(sizes[1]))
    end
  end

  it("makes rows of columns #sanitize", function() check "u32" end)
  it("does so for wide items #ci", function() check "f64" end)

  it("is read within other views, and written #ci", function()
    local x = gp.buffer("i32", 6)
    gp.range(1, 6):copy { out = x:transpose(3) }
    expect.same({ { 1, 3, 5, 2, 4, 6 }, { 6, 5, 4, 3, 2, 1 } }, { x, x:transpose(3):reverse() })
    expect.error("argument", function() x:transpose(4) end, "rows of 4")
    expect.error("argument", function() x:transpose(3):copy { out = x } end, "overlap")
  end)
end)

describe("linspace #ci", function()
  it("has both ends exact", function()
    local expected = arrays.build(50, function(k) return 0.1 + (k - 1) * ((0.7 - 0.1) / 49) end)
    expected[50] = 0.7
    expect.same(expected, gp.linspace(0.1, 0.7, 50))
    expect.same({ {}, { 3.0 } }, { gp.linspace(3, 4, 0), gp.linspace(3, 4, 1) })
    expect.same({ -1, -1, 0, 1 }, gp.linspace(-1, 1, 4, { type = "i8" }))
    expect.error("argument", function() gp.linspace(0, 300, 2, { type = "u8" }) end, "300", "u8")
    expect.error("argument", function() gp.linspace(0, math.huge, 2) end, "finite")
  end)
end)

describe("random_normal #ci", function()
  for _, type in ipairs { "f32", "f64" } do
    it("is normal in " .. type .. ", and depends on seed and offset alone", function()
      local items, moments, within = gp.random_normal(type, 200000, 5):totable(), { 0, 0, 0, 0 }, 0
      for _, item in ipairs(items) do
        moments = arrays.map(moments, function(sum, power) return sum + item ^ power / #items end)
        within = within + (math.abs(item) < 1 and 1 / #items or 0)
      end
      for power, expected in ipairs { 0, 1, 0, 3 } do
        assert.is_near(expected, moments[power], 0.01 * power ^ 1.6)
      end
      assert.is_near(0.6827, within, 0.005)
      expect.same(arrays.slice(items, 1, 9), gp.random_normal(type, 9, 5))
      assert.are_not.same(arrays.slice(items, 1, 9), gp.random_normal(type, 9, 6):totable())
      expect.error("argument", function() gp.random_normal("i32", 1) end, "floats")
    end)
  end
end)
