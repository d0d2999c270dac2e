-- The order of structs, and argmin, argmax and find beyond plain numbers.
local gp = require "gpuprim"
local arrays = require "spec.support.arrays"
local expect = require "spec.support.expect"
local numbers = require "spec.support.numbers"
local random = require "spec.support.random"
local reference = require "spec.support.reference"

local Row = gp.struct("Row", { { "tag", "u8" }, { "pair", "f32", 2 }, { "cell", "i16x2" } })

local function flat(row)
  return { row.tag, row.pair[1], row.pair[2], row.cell.x, row.cell.y }
end

local function by_field(a, b)
  local less, p, q = numbers.order "f32", flat(a), flat(b)
  for k = 1, #p do
    if less(p[k], q[k]) or less(q[k], p[k]) then
      return less(p[k], q[k])
    end
  end
  return false
end

local function draw(seed, n)
  local rng = random.new(seed)
  return arrays.build(n, function()
    return { tag = rng:integer(0, 2), pair = rng:picks(2, { -1.0, 0.0, -0.0, numbers.NAN }),
      cell = { x = rng:integer(-2, 2), y = rng:integer(-2, 2) } }
  end)
end

describe("structs go field by field #ci in", function()
  local a, b = draw(1, 3001), draw(2, 700)
  local sorted = reference.sort(a, by_field)

  it("merges and searches", function()
    local other = reference.sort(b, by_field)
    expect.same(reference.merge(sorted, other, by_field),
      gp.buffer(Row, sorted):merge(gp.buffer(Row, other)))
    expect.same(reference.lower_bound(sorted, b, by_field), gp.buffer(Row, sorted):lower_bound(b))
  end)

  it("topk, argmin and argmax, but not in min", function()
    local x, down = gp.buffer(Row, a), reference.reversed(by_field)
    expect.same({ reference.topk(a, 50, down) }, { x:topk(50) })
    expect.same({ reference.argmin(a, by_field) }, { x:argmin() })
    expect.same({ reference.argmin(a, down) }, { x:argmax() })
    assert.is_nil(x:slice(1, 0):argmax())
    expect.error("argument", function() x:min() end, "Row")
  end)
end)

describe("argmin and argmax #ci", function()
  local rows = draw(3, 20011)
  local x = gp.buffer(Row, rows)

  it("take `by` and `less`, and give the whole item", function()
    expect.same({ reference.argmin(rows, function(a, b) return a.tag > b.tag end) },
      { x:argmax { by = "tag" } })
    expect.same({ reference.argmin(rows, function(a, b) return a.cell.y < b.cell.y end) },
      { x:argmin { less = "a.cell.y < b.cell.y" } })
    expect.same({ reference.argmin(rows, function(a, b)
      return a.tag < b.tag or a.tag == b.tag and a.cell.x < b.cell.x
    end) }, { x:argmin { by = { "tag", x:field "cell":field "x" } } })
  end)

  it("take large structs", function()
    local Wide = gp.struct("Wide", { { "n", "i32", 100 } })
    local wides = arrays.build(40, function(k)
      return { n = arrays.join(arrays.filled(99, 1), { (k - 25) * (k - 25) }) }
    end)
    expect.same({ 25, wides[25] }, { gp.buffer(Wide, wides):argmin() })
  end)
end)

describe("with `out`, and no wait, #ci", function()
  local x, count = gp.buffer("f32", { 3, 1, 7, 1, 7 }), gp.buffer("i32", 1)
  local position, item = gp.buffer("i32", 1), gp.buffer("f64", 1)

  local function replayed(call, ...)
    local graph = gp.record(function() call(x:first(count), { out = { position, item } }) end)
    for _, case in ipairs { ... } do
      count[1], item[1] = case[1], -5
      graph:launch()
      expect.same({ case[2], case[3] }, { position[1], item[1] })
    end
  end

  it("argmin, argmax and find write a position and an item, or base - 1", function()
    replayed(gp.argmin, { 5, 2, 1.0 }, { 1, 1, 3.0 }, { 0, 0, -5.0 })
    replayed(function(view, options)
      options.base = 0
      return view:find("x > 5", options)
    end, { 5, 2, 7.0 }, { 2, -1, -5.0 }, { 0, -1, -5.0 })
    expect.error("argument", function() x:argmax { out = { gp.buffer("u32", 1), item } } end,
      "signed")
  end)

  it("`init` may be a one-item buffer, even the `out`", function()
    local total = gp.buffer("f32", { 100 })
    local graph = gp.record(function() x:sum { init = total, out = total } end)
    graph:launch()
    graph:launch()
    expect.same({ 138.0 }, total)
    local running = x:copy()
    expect.same({ 10.0, 11.0, 18.0, 19.0, 26.0 },
      running:scan { init = running:slice(5), out = running })
    expect.error("argument", function() x:sum { init = x } end, "init", "one-item")
  end)
end)
