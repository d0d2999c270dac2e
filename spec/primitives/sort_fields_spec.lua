-- Sorting by several fields, and structs that have no `less`.
local gp = require "gpuprim"
local arrays = require "spec.support.arrays"
local expect = require "spec.support.expect"
local numbers = require "spec.support.numbers"
local random = require "spec.support.random"
local reference = require "spec.support.reference"

local Row = gp.struct("SortedRow", { { "city", "u8" }, { "year", "i16" }, { "size", "f32" },
  { "code", "i64", 2 } })

local function make_rows(n)
  local rng = random.new(n)
  return arrays.build(n, function()
    return { city = rng:integer(0, 5) * 50, year = rng:integer(-3, 3),
      size = rng:pick { -1.5, -0.0, 0.0, 2.5, math.huge, 0 / 0 },
      code = { rng:integer(-2, 2) << 40, rng:integer(-50, 50) } }
  end)
end

-- Compares by the named fields in turn; "-year" goes downward.
local function by_fields(names)
  local less = numbers.order "f32"
  return function(a, b)
    for sign, name in names:gmatch "(%-?)(%a+)" do
      local x, y = a[name], b[name]
      if sign == "-" then x, y = y, x end
      if name == "code" then
        local k = x[1] == y[1] and 2 or 1
        x, y = x[k], y[k]
      end
      if less(x, y) or less(y, x) then return less(x, y) end
    end
    return false
  end
end

describe("a sort by several fields", function()
  local rows = make_rows(9001)
  local x = gp.buffer(Row, rows)

  it("takes names and columns, each in its own direction", function()
    for names, options in pairs {
      ["city year"] = { by = { "city", "year" } },
      ["-city -year"] = { by = { x:field "city", "year" }, descending = true },
      ["-city year"] = { by = { "city", "year" }, descending = { true, false } },
      ["city -size year"] = { by = { "city", "size", "year" },
        descending = { false, true, false } },
      ["-year"] = { by = { "year" }, descending = { true } },
    } do
      local order = reference.argsort(rows, by_fields(names))
      expect.same(order, x:argsort(options), names)
      expect.same(arrays.gather(rows, order), x:sort(options), names)
    end
  end)

  it("is how structs are ordered, with arrays by element", function()
    local order = reference.argsort(rows, by_fields "city year size code")
    expect.same(order, x:argsort())
    local copy = x:copy()
    expect.same(arrays.gather(rows, order), copy:sort { out = copy })
    local best = reference.argsort(rows, by_fields "-city -year -size -code")
    expect.same({ table.unpack(best, 1, 20) }, (select(2, x:topk(20))))
  end)

  it("keeps to segments, and follows a count #ci", function()
    local offsets = { 0, 7, 7, 4000, 9000 }
    expect.same((reference.segmented_sort(rows, offsets, by_fields "city year size code")),
      x:segmented_sort(offsets))
    expect.same(reference.argsort({ table.unpack(rows, 1, 100) }, by_fields "city year"),
      x:first(gp.buffer("i32", { 100 })):argsort { by = { "city", "year" } })
  end)

  it("refuses lists that do not fit", function()
    for _, options in ipairs {
      { by = {} },
      { by = { 3, 1, 2 } },
      { by = { "city", "nowhere" } },
      { by = { "city", x:slice(2):field "year" } },
      { by = { "city", "year" }, descending = { true } },
      { by = { "city", "year" }, descending = { true, 1 } },
      { by = "city", descending = { true } },
    } do
      expect.error("argument", function() x:sort(options) end)
    end
    local by, refusal = { "city", "year" }, "by cannot be a list"
    expect.error("argument", function() x:sort { by = by, bits = { 0, 8 } } end, refusal)
    expect.error("argument", function() x:sort { by = by, less = "a < b" } end, refusal)
    expect.error("argument", function() x:argmin { by = by, less = "a < b" } end, refusal)
  end)
end)
