-- Lua's operators on buffers, gp.map of several inputs, and dot.
local gp = require "gpuprim"
local arrays = require "spec.support.arrays"
local expect = require "spec.support.expect"
local numbers = require "spec.support.numbers"
local random = require "spec.support.random"
local reference = require "spec.support.reference"

local N = 5003

local function pairwise(a, b, op)
  return arrays.map(a, function(item, k) return op(item, b[k]) end)
end

-- Each serves both buffers and numbers.
local OPERATORS = {
  ["+"] = function(a, b) return a + b end,
  ["-"] = function(a, b) return a - b end,
  ["*"] = function(a, b) return a * b end,
  ["/"] = function(a, b) return a / b end,
  ["%"] = function(a, b) return a % b end,
  ["unary -"] = function(a) return -a end,
  ["// #lua54"] = function(a, b) return a // b end,
}
local BIT_OPERATORS = {
  ["&"] = function(a, b) return a & b end,
  ["|"] = function(a, b) return a | b end,
  ["~"] = function(a, b) return a ~ b end,
  ["unary ~"] = function(a) return ~a end,
  ["<<"] = function(a, b) return a << b end,
  [">>"] = function(a, b) return a >> b end,
}

describe("arithmetic", function()
  it("gives new buffers, and compiles nothing after a loop's first turn #sanitize", function()
    local u, f, compiles = gp.buffer("f32", { 1, 2 }), gp.buffer("f32", { 2, 4 }), nil
    for turn = 1, 4 do
      u = u + 0.5 * turn * f
      compiles = compiles or gp.stats().compiles
    end
    expect.same({ 11.0, 22.0 }, u)
    expect.same({ "f32", compiles }, { u.type.name, gp.stats().compiles })
    u[1] = 3
    expect.same({ { 3.0, 22.0 }, { 2.0, 4.0 } }, { u, f })
  end)

  it("refuses what has no answer", function()
    local bytes, Cell = gp.buffer("u8", 3), gp.struct("Cell", { { "n", "i32" } })
    for _, case in ipairs {
      { function() return bytes + 300 end, "300", "u8" },
      { function() return -1 * bytes end, "-1", "u8" },
      { function() return gp.buffer("u64", 3) + gp.buffer("i8", 3) end, "u64", "i8" },
      { function() return bytes + gp.buffer("u8", 4) end, "3", "4" },
      { function() return bytes + "x" end, "operand" },
      { function() return bytes + { 1, 2, 3 } end, "a table" },
      { function() return bytes % 0 end, "zero" },
      { function() return -gp.buffer("bool", 1) end, "bools" },
      { function() return gp.buffer(Cell, 1) * 2 end, "Cell", "map" },
      { function() return gp.buffer("f32x2", 1) + gp.buffer("f32x3", 1) end, "f32x2", "f32x3" },
      { function() return bytes < bytes end, "map", "select" },
    } do
      expect.error("argument", table.unpack(case))
    end
    assert.is_false(bytes == gp.buffer("u8", 3))
  end)
end)

describe("an operator means what it means in Lua #ci:", function()
  for sign, op in pairs(OPERATORS) do
    it(sign .. " on f64", function()
      local rng = random.new(1)
      local a, b = rng:awkward_floats("f64", N), rng:awkward_floats("f64", N)
      if sign == "%" then -- LuaJIT's own is less exact
        a, b = { 5.5, -5.5, 5.5, -5.5, 1.0 }, { 2.0, 2.0, -2.0, -2.0, 0.0 }
      end
      expect.same(pairwise(a, b, op), op(gp.buffer("f64", a), gp.buffer("f64", b)))
    end)

    for type, tag in numbers.sample({ "i8", "u32", "i64" }, "i8") do
      it(("%s on %s #lua54%s"):format(sign, type, tag), function()
        local rng, least = random.new(2), numbers.limits(type)
        local a = arrays.join(rng:numbers(type, N), { least })
        local b = arrays.map(a, function(_, k)
          local item = numbers.wrap(type, k > N and -1 or rng:bits() >> rng:integer(0, 62))
          return item == 0 and 3 or item
        end)
        expect.same(pairwise(a, b, function(p, q)
          return sign == "/" and p / q or numbers.wrap(type, op(p, q))
        end), op(gp.buffer(type, a), gp.buffer(type, b)))
      end)
    end
  end

  for sign, op in pairs(BIT_OPERATORS) do
    it(sign .. " #lua54", function()
      for _, type in ipairs { "i16", "i64" } do
        local rng, mask = random.new(3), -1 >> 64 - numbers.bits(type)
        local a, b = rng:numbers(type, N), rng:integers(N, -70, 70)
        expect.same(pairwise(a, b, function(p, q) return numbers.wrap(type, op(p & mask, q)) end),
          op(gp.buffer(type, a), gp.buffer(type, b)))
      end
      expect.error("argument", function() return op(gp.buffer("f32", 1), 1) end, "integers")
    end)
  end

  it("^", function()
    expect.same({ 1024.0, 0.5, 1.0 }, 2 ^ gp.buffer("i32", { 10, -1, 0 }))
    expect.same({ 9.0, 0.25 }, gp.buffer("f32", { -3, 0.5 }) ^ 2)
  end)

  it("the bit operators on bools #lua54", function()
    local a, b = gp.buffer("bool", { true, true, false }), gp.buffer("bool", { true, false, false })
    expect.same({ false, true, false }, a & ~b)
  end)

  it("an integer divided by 0 is an error", function()
    local x = gp.buffer("i32", { 1, 0 })
    expect.async_error(function() return x % x end, "division by zero")
  end)
end)

describe("types combine as in NumPy 2 #ci", function()
  it("between buffers, and with typed values", function()
    local CASES = [[i8 u8 i16, u32 i32 i64, u16 i64 i64, u8 f16 f16, i16 f16 f32, f16 bf16 f32,
      i32 f32 f64, u64 f32 f64, bool u8 u8]]
    for a, b, result in CASES:gmatch "(%w+) (%w+) (%w+)" do
      local x = gp.buffer(a, { a == "bool" or 1 })
      local sum = x + gp.buffer(b, { 2 })
      expect.same({ result, true }, { sum.type.name, sum[1] == 3 })
    end
    expect.same("f64", (gp.f64(2) * gp.buffer("f32", 1)).type.name)
  end)

  it("with plain numbers", function()
    local bytes = gp.buffer("u8", { 250 })
    expect.same({ { 4 }, { 125.0 }, { 0.25 } }, { bytes + 10, bytes * 0.5, bytes / 1000 })
    expect.same({ 3, 0 }, gp.buffer("bool", { true, false }) * 3)
    expect.same({ numbers.round("f16", 3 * numbers.round("f16", 0.1)) },
      gp.buffer("f16", { 3 }) * 0.1)
  end)

  it("and a count carries over, in a recording too", function()
    local u, count = gp.buffer("i32", { 1, 2, 3 }), gp.buffer("i32", { 2 })
    local graph = gp.record(function() (u:first(count) + u):copy { out = u } end)
    graph:launch()
    count[1] = 1
    graph:launch()
    expect.same({ 4, 4, 3 }, u)
  end)
end)

describe("gp.map of columns", function()
  local rng = random.new(4)
  local a, b = rng:integers(N, -1000, 1000), rng:integers(N, 0, 200)

  it("knows them by name, has their common type, and works in place #sanitize", function()
    local x = gp.buffer("i32", a)
    gp.map({ x = x, v = gp.buffer("u8", b) }, { "T y = x + v * dt; return y + i;", dt = 3 })
      :copy { out = x }
    expect.same(arrays.map(a, function(item, k) return item + b[k] * 3 + k - 1 end), x)
  end)

  it("gives a Lua function one table, and the position #lua54 #ci", function()
    local view = gp.map({ p = gp.buffer("i32", a), q = gp.buffer("u8", b) },
      function(row, k) return row.p / 2 - row.q + k end, "f64")
    expect.same(arrays.map(a, function(item, k) return item / 2 - b[k] + k end), view)
  end)

  it("takes structs, halves and lists of columns #ci", function()
    local Cell = gp.struct("Cell", { { "n", "i32" } })
    local cells, halves = gp.buffer(Cell, { { n = 1 }, { n = 2 } }), gp.buffer("f16", { 0.5, 4 })
    expect.same({ 2.0, 10.0 },
      gp.map({ c = cells, h = halves, both = { halves, halves } }, "c.n + h + both[1]", "f32"))
    expect.same({ { n = 2 }, { n = 4 } }, gp.map({ a = cells, b = cells }, "{ a.n + b.n }"))
    expect.error("compile", function() gp.map({ a = halves }, "x"):copy() end, "x")
  end)

  it("refuses names that clash, and columns with no common type", function()
    local x, cells = gp.buffer("i32", 2), gp.buffer(gp.struct("Cell", { { "n", "i32" } }), 2)
    expect.error("argument", function() gp.map({ i = x }, "i") end, "column 'i'")
    expect.error("argument", function() gp.map({ p = x }, { "p", p = 1 }) end, "parameter 'p'")
    expect.error("argument", function() gp.map({ p = x, c = cells }, "p") end, "common type")
    expect.error("argument", function() gp.map({ x, x }, "a + b") end, "names")
    expect.error("argument", function() gp.map({ p = x, q = gp.range(1, 3) }, "p") end, "match")
  end)
end)

describe("dot #ci", function()
  it("widens integers before it multiplies, and takes the options of sum", function()
    local rng = random.new(5)
    local a, b = rng:numbers("i16", N), rng:numbers("u8", N)
    local products, add = pairwise(a, b, OPERATORS["*"]), OPERATORS["+"]
    local x, y = gp.buffer("i16", a), gp.buffer("u8", b)
    expect.same(reference.reduce(products, add, 7), x:dot(y, { init = 7 }))
    expect.same(reference.segmented_reduce(products, { 0, 3000, N }, add),
      x:dot(y, { offsets = 3000 }))
    expect.error("argument", function() x:dot(y:slice(1, 2)) end, "match")
  end)
end)
