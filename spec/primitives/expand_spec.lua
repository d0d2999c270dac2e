-- expand, flat_map, joins and sets.
local gp = require "gpuprim"
local arrays = require "spec.support.arrays"
local expect = require "spec.support.expect"
local lengths = require "spec.support.lengths"
local numbers = require "spec.support.numbers"
local random = require "spec.support.random"
local reference = require "spec.support.reference"
local trial = require "spec.support.trial"

describe("at every class of length,", function()
  it("expand #sanitize", function() trial.sweep("expand", lengths.classes) end)
  for _, name in ipairs { "flat_map", "inner_join", "contains", "union", "intersection",
    "difference", "symmetric_difference", "partition by flags", "run_offsets" } do
    it(name .. " #ci #sanitize", function() trial.sweep(name, lengths.classes) end)
  end
end)

describe("expand", function()
  local function expand(counts, options)
    options = options or {}
    options.ranks = true
    return { gp.expand(gp.buffer("i32", counts), options) }
  end

  it("takes any mix of counts", function()
    local lone = arrays.filled(70000, 0)
    lone[40000], lone[70000] = 90000, 1
    for _, counts in ipairs { lone, arrays.filled(600, 0), arrays.filled(512, 1), { 70000 } } do
      expect.same({ reference.expand(counts) }, expand(counts))
    end
    expect.same({ { 0, 0, 2 }, { 0, 1, 0 } }, expand({ 2, 0, 1 }, { base = 0 }))
  end)

  it("shares out large counts, wherever they begin and end #sanitize", function()
    local rng = random.new(5)
    local counts = {}
    for k = 1, 3000 do
      counts[k] = rng:float() < 0.004 and rng:pick { 4095, 4096, 4097, 8191, 8192, 20000 }
        or rng:pick { 0, 0, 1, 5 }
    end
    expect.same({ reference.expand(counts) }, expand(counts))
  end)

  it("writes groups of about a piece's length #ci", function()
    for _, large in ipairs { 4095, 4096, 4097 } do
      local counts = arrays.filled(9000, 0)
      for k = 1, #counts, 1500 do
        counts[k] = large
      end
      expect.same({ reference.expand(counts) }, expand(counts))
    end
  end)

  it("fills a short `out` from counts that add up past 32 bits #ci", function()
    for _, type in ipairs { "u32", "i64" } do
      local out, count, needed = gp.empty("i64", 9000), gp.empty("i64", 1), gp.empty("i64", 1)
      local counts = gp.buffer(type, { 2, 0, 0xffffffff, 0xffffffff, 3 })
      gp.expand(counts, { out = out, count = count, needed = needed })
      local owners = arrays.filled(9000, 3)
      owners[1], owners[2] = 1, 1
      expect.same({ owners, { 9000 }, { 2 * 0xffffffff + 5 } }, { out, count, needed })
    end
  end)

  it("refuses a negative count, and `count` without `out`", function()
    expect.error("argument", function() expand { 1, -3 } end, "-3")
    expect.error("argument", function() expand({ 1 }, { count = gp.buffer("i32", 1) }) end, "out")
    expect.error("argument", function() gp.expand(gp.buffer("f32", 1)) end, "integers")
  end)

  it("takes a list, repeats items, and refuses a result past the limit #ci", function()
    expect.same({ 7, 7, 9 }, gp.range(7, 9):gather(gp.expand { 2, 0, 1 }))
    expect.same("u8", select(2, gp.expand({ 2 }, { type = "u8", ranks = true })).type.name)
    expect.error("argument", function() gp.expand({ 300 }, { type = "u8", ranks = true }) end, "u8")
    expect.error("argument", function() gp.expand(arrays.filled(40000, 2 ^ 48)) end, "2^48")
  end)

  it("refuses an `out` too narrow for the ranks before it writes `count` #ci", function()
    local out, count = { gp.empty("i64", 300), gp.empty("u8", 300) }, gp.buffer("i64", { 7 })
    expect.error("argument", function() expand({ 300 }, { out = out, count = count }) end, "u8")
    expect.same({ 7 }, count)
  end)
end)

describe("flat_map #ci", function()
  local function divisors(n, position, emit)
    for k = 1, n do
      if n % k == 0 then
        emit { x = position, y = k }
      end
    end
  end
  local items = random.new(1):integers(700, 0, 40)

  it("emits structs from source", function()
    expect.same(reference.flat_map(items, divisors), gp.buffer("i32", items):flat_map(
      "for (T k = 1; k <= x; k++) if (x % k == 0) emit({ i + 1, k });", "i32x2"))
  end)

  it("gives a Lua function the item, its position and emit #lua54", function()
    expect.same(reference.flat_map(items, divisors),
      gp.buffer("i32", items):flat_map(divisors, "i32x2"))
  end)

  it("refuses source that emits nothing, or floats for integers", function()
    local x = gp.buffer("i32", { 1 })
    expect.error("argument", function() x:flat_map "x + 1" end, "emit")
    expect.error("compile", function() x:flat_map "emit(x * 0.5);" end, "float")
    expect.same({ 0.5 }, x:flat_map("emit(x * 0.5); return; emit(x);", "f64"))
  end)
end)

describe("joins and sets #ci", function()
  local order = numbers.order "f64"

  it("follow the order of floats, downward too, and keep the first input's items", function()
    local rng, down = random.new(2), reference.reversed(order)
    local values = { numbers.NAN, -0.0, 0.0, 1.5, math.huge }
    local a, b = reference.sort(rng:picks(900, values), down),
      reference.sort(rng:picks(700, values), down)
    for _, name in ipairs { "union", "intersection", "difference", "symmetric_difference" } do
      expect.same(reference[name](a, b, down),
        gp[name](gp.buffer("f64", a), gp.buffer("f64", b), { descending = true }), name)
    end
  end)

  it("match runs of any length, one for one, wherever tiles and threads cut them", function()
    -- The low digit tells an item's input and its place in its run, and `less` cannot see it.
    local rng, source = random.new(3), "a / 10 < b / 10"
    local function less(a, b) return a // 10 < b // 10 end
    for _, longest in ipairs { 1, 3, 40, 3000, 60000 } do
      local sides, key = { {}, {} }, 0
      while #sides[1] + #sides[2] < 3 * lengths.several_tiles do
        key = key + 1
        for k, side in ipairs(sides) do
          for place = 1, rng:integer(0, longest) do
            table.insert(side, 10 * key + 5 * (k - 1) + place % 5)
          end
        end
      end
      local a, b = gp.buffer("i32", sides[1]), gp.buffer("i32", sides[2])
      for _, name in ipairs { "union", "intersection", "difference", "symmetric_difference" } do
        expect.same(reference[name](sides[1], sides[2], less), gp[name](a, b, { less = source }),
          ("%s of runs of up to %d"):format(name, longest))
      end
    end
  end)

  it("combine a few items with more tiles than run at once", function()
    local many, few = gp.range(1, lengths.many_tiles), gp.buffer("i64", { 0, 7, 7, 1500000 })
    expect.same({ 7, 1500000 }, few:intersection(many))
    expect.same({ 0, 7 }, few:difference(many))
    local all = many:union(few)
    expect.bytes(gp.concat { gp.range(0, 7), gp.range(7, lengths.many_tiles) }:bytes(), all:bytes())
  end)

  it("refuse a `less` by which equal items precede each other", function()
    local x = gp.buffer("i32", { 1, 2, 3 })
    expect.error("argument", function() x:intersection(x, { less = "!(b < a)" }) end, "strict")
  end)

  it("refuse an `out` that a join may still be reading", function()
    local x, y, rank, spare = gp.range(0, 2):copy(), gp.range(0, 2):copy(), gp.range(1, 3):copy(),
      gp.empty("i64", 3)
    for _, out in ipairs { x, y, rank } do
      expect.error("argument", function()
        gp.inner_join(x, y, { less = { "rank[a] < rank[b]", rank = rank }, out = { out, spare } })
      end, "overlaps")
    end
  end)

  it("compare a list of needles by value, and need one type otherwise", function()
    local sorted = gp.buffer("u8", { 1, 3, 200 })
    expect.same({ true, false, false, true }, sorted:contains { 3, 3.5, 456, 200 })
    expect.error("argument", function() sorted:union(gp.range(1, 2)) end, "u8", "i64")
  end)

  it("never stray on input that is not sorted", function()
    local x, y = gp.random("u32", 5000, 1):map "x % 50":copy(),
      gp.random("u32", 3000, 2):map "x % 50":copy()
    local is_done, result = pcall(x.difference, x, y)
    assert.is_true(is_done and #result <= #x or result:find "not sorted" ~= nil)
    local _, right = gp.inner_join(x, y)
    assert.is_true(#right == 0 or right:max() <= #y)
  end)
end)
