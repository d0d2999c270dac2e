local gp = require "gpuprim"
local arrays = require "spec.support.arrays"
local expect = require "spec.support.expect"
local kinds = require "spec.support.kinds"
local lengths = require "spec.support.lengths"
local random = require "spec.support.random"

local words = kinds.words
local N = lengths.several_tiles
local Point = gp.struct("Point", { { "tag", "u8" }, { "pos", "u32", 2 }, { "id", "u32" } })

local function point(k)
  return { tag = k % 256, pos = { k + 1, k + 2 }, id = k }
end

describe("a view", function()
  it("shares no kernel with one that has the same parts in another order", function()
    local a, b = gp.buffer("i32", { 1, 2 }), gp.range(3, 4, { type = "i32" })
    expect.same({ 1, 2, 3, 4 }, gp.concat { a, gp.concat { b } })
    expect.same({ 3, 4, 1, 2 }, gp.concat { b, gp.concat { a } })
    expect.same({ 1, 2, 3, 4 }, gp.concat { gp.concat { a }, b })
  end)

  it("of structs in several buffers is copied whole, wherever they meet #sanitize", function()
    for _, size in ipairs { 12, 32 } do
      local kind, rng = kinds.record(size), random.new(size)
      local a, b, c = table.unpack(arrays.map({ 1301, 7, 2560 }, function(n)
        return arrays.build(n, function() return kind.draw(rng) end)
      end))
      local parts = arrays.map({ a, b, c }, function(items) return gp.buffer(kind.type, items) end)
      expect.same(arrays.join(a, b, c), gp.concat(parts):copy())
    end
  end)

  it("takes no memory and no pass of its own", function()
    local x = words(arrays.filled(N, 1))
    x:sum()
    local before = gp.stats()
    local view = gp.zip({ p = x:reverse(), q = x:hint "stream" }):map("x.p + x.q", "u32")
    assert.equal(before.launches, gp.stats().launches)
    assert.is_true(gp.stats().bytes_live <= before.bytes_live)
    x:sum()
    local between = gp.stats().launches
    expect.same(2 * N, view:sum())
    assert.equal(between - before.launches, gp.stats().launches - between)
  end)

  it("has a buffer's reading methods", function()
    local view, seen = words({ 1, 2, 3 }):reverse(), {}
    for k, item in ipairs(view) do
      seen[k] = item
    end
    expect.same({ 3, 2, 1 }, seen)
    expect.same({ 3, 3, string.pack("I4I4I4", 3, 2, 1) }, { #view, view[1], view:bytes() })
    assert.is_nil(view[0])
    assert.equal(gp.u32, view.type)
    assert.equal(gp.device(), view.device)
    expect.contains(tostring(view), "u32", "3")
  end)

  it("binds numbers when it is made, and buffer contents when it is read", function()
    local x, lut = words { 1, 2 }, words { 10, 20 }
    local operator = { "x * k + lut[i]", k = 2, lut = lut }
    local view = x:map(operator)
    operator.k, x[1], lut[2] = 100, 3, 50
    expect.same({ 16, 54 }, view)
  end)

  it("keeps what it reads alive", function()
    local view = words({ 1, 2 }):map { "x * k + lut[i]", k = 2, lut = words { 10, 20 } }
    collectgarbage()
    collectgarbage()
    words { 7, 7 }
    expect.same({ 12, 24 }, view)
  end)

  it("that cannot be written is refused as `out`", function()
    local x = words { 1, 2 }
    for _, view in ipairs { x:map "x", x:map("x"):reverse(), gp.range(1, 2), gp.shuffle(2, 1),
      gp.constant("u32", 1, 2), gp.random("u32", 2, 1) } do
      expect.error("argument", function() words({ 3, 4 }):copy { out = view } end, "written")
      expect.error("argument", function() view[1] = 1 end)
    end
  end)

  it("that cannot be read is refused as input", function()
    for _, view in ipairs { gp.discard("u32", 2), words({ 1, 2 }):onwrite("x", "u32"),
      gp.discard("u32", 2):reverse() } do
      expect.error("argument", function() view:sum() end)
      expect.error("argument", function() view:totable() end)
    end
  end)
end)

describe("map", function()
  it("keeps the type unless it is given one", function()
    assert.equal(gp.u32, words({ 1 }):map("x").type)
    expect.same({ point(3) }, words({ 3 }):map("{ u8(x), { x + 1, x + 2 }, x }", Point))
  end)
end)

describe("zip", function()
  it("orders its fields by alphabet, and is read and written #sanitize", function()
    local rng = random.new(1)
    local small, large = rng:numbers("u8", N), rng:numbers("f64", N)
    local rows = gp.zip({ z = gp.buffer("u8", small), a = gp.buffer("f64", large) }):copy()
    expect.same({ large[1], small[1], 10 }, { string.unpack("dB", rows:slice(1, 1):bytes()) })
    expect.same(arrays.map(small, function(z, k) return { z = z, a = large[k] } end), rows)

    local z, a = gp.empty("u8", N), gp.empty("f64", N)
    rows:copy { out = gp.zip { z = z, a = a } }
    expect.same({ small, large }, { z, a })
  end)

  it("takes a struct, with a list of columns for an array field", function()
    local pos = { words { 6 }, words { 7 } }
    local points = gp.zip({ tag = gp.buffer("u8", { 5 }), pos = pos, id = words { 5 } }, Point)
    assert.equal(Point, points.type)
    expect.same({ point(5) }, points)
  end)

  it("refuses columns that do not match", function()
    local x = words { 1, 2 }
    local Pair = gp.struct("Pair", { { "first", "u32" }, { "second", "u32" } })
    expect.error("argument", function() gp.zip { p = x, q = words { 1, 2, 3 } } end, "zip", "3")
    expect.error("argument", function() gp.zip({ first = x }, Pair) end, "second")
    expect.error("argument", function() gp.zip({ first = x, second = x, z = x }, Pair) end, "z")
    expect.error("argument", function() gp.zip { class = x } end, "class")
    expect.error("argument", function() gp.zip { p = x, q = 5 } end, "5")
    expect.error("argument", function() gp.zip { x, x } end)
    expect.error("argument", function() gp.zip {} end)
  end)

  it("is the input and `out` of a sort", function()
    local keys, values = words { 3, 1, 2 }, words { 30, 10, 20 }
    local rows = gp.zip { key = keys, value = values }
    rows:sort { by = "key", out = rows }
    expect.same({ { 1, 2, 3 }, { 10, 20, 30 } }, { keys, values })
  end)
end)

describe("field", function()
  it("reads and writes one field, and leaves the others #sanitize", function()
    local points = gp.buffer(Point, arrays.build(5000, point))
    expect.same(arrays.positions(5000), points:field "id")
    points:field("id"):copy { out = points:field("pos", 2) }
    expect.same(arrays.build(5000, function(k)
      return { tag = k % 256, pos = { k + 1, k }, id = k }
    end), points)
  end)

  it("names a field that does not exist", function()
    local points = gp.buffer(Point, 1)
    expect.error("argument", function() points:field "idd" end, "idd", "Point")
    expect.error("argument", function() points:field("pos", 3) end, "from 1 to 2")
    expect.error("argument", function() points:field "pos" end, "pos")
    expect.error("argument", function() words({ 1 }):field "id" end, "u32")
  end)
end)

describe("reverse and slice", function()
  it("read and write at every length", function()
    for _, n in ipairs(lengths.sweep(function() words(1):reverse():copy() end)) do
      local x, out = words(arrays.positions(n)), gp.empty("u32", n)
      x:copy { out = out:reverse() }
      expect.same(arrays.reverse(arrays.positions(n)), out)
      expect.same(arrays.positions(n), out:reverse())
    end
  end)

  it("nest in any order", function()
    local x = words(arrays.positions(9))
    expect.same({ 5, 6, 7 }, x:slice(2):reverse():slice(3, -4):reverse())
    words({ 10, 20 }):copy { out = x:reverse():slice(2, 3) }
    expect.same({ 1, 2, 3, 4, 5, 6, 20, 10, 9 }, x)
    expect.error("argument", function() x:reverse():slice(3, 10) end, "slice", "10")
  end)

  it("take set, fill and single writes", function()
    local x = words(4)
    x:reverse():set { 1, 2, 3, 4 }
    x:reverse():slice(1, 2):fill(9)
    x:reverse()[4] = 7
    expect.same({ 7, 3, 9, 9 }, x)
  end)
end)

describe("gather", function()
  it("reads at positions, which may repeat #sanitize", function()
    local rng = random.new(2)
    local values, positions = rng:numbers("u32", 100), rng:integers(N, 1, 100)
    expect.same(arrays.gather(values, positions), words(values):gather(positions))
    expect.same({}, words(values):gather {})
  end)

  it("counts from 0 with base = 0, and takes any integer type", function()
    local positions = gp.buffer("u8", { 2, 0, 1 })
    expect.same({ 30, 10, 20 }, words({ 10, 20, 30 }):gather(positions, { base = 0 }))
  end)

  it("scatters as `out`, and leaves other items #sanitize", function()
    local positions, out = random.new(3):permutation(N), words(N + 1)
    words(arrays.positions(N)):copy { out = out:gather(positions) }
    expect.same(arrays.join(arrays.scatter(arrays.positions(N), positions), { 0 }), out)
  end)

  it("scatters one of the items to a repeated position", function()
    local out = words(2)
    words({ 5, 6, 7 }):copy { out = out:gather { 1, 2, 1 } }
    assert.is_true(out[2] == 6 and (out[1] == 5 or out[1] == 7))
  end)

  it("refuses positions that are no integers", function()
    local x = words { 1, 2 }
    expect.error("argument", function() x:gather(gp.buffer("f32", { 1 })) end, "gather", "f32")
    expect.error("argument", function() x:gather { 1.5 } end, "1.5")
    expect.error("argument", function() x:gather({ 1 }, { base = 2 }) end, "base")
  end)
end)

describe("onwrite and discard", function()
  it("store the operator's result, not the running total", function()
    local out = gp.empty("f32", 3)
    words({ 1, 2, 3 }):scan { out = out:onwrite("x / (i + 1.0f)", "u32") }
    expect.same({ 1.0, 1.5, 2.0 }, out)
  end)

  it("drop a result that is not wanted", function()
    local values = gp.empty("u32", 3)
    gp.sort_by_key(words { 3, 1, 2 }, words { 7, 8, 9 }, { out = { gp.discard("u32", 3), values } })
    expect.same({ 8, 9, 7 }, values)
  end)
end)

describe("hint", function()
  it("changes no item", function()
    local x, out = words(arrays.positions(N)), words(N)
    gp.zip({ p = x:hint "stream", q = x:hint "keep", r = x:hint "readonly" })
      :map("x.p + x.q - x.r", "u32"):copy { out = out:hint "keep" }
    expect.same(arrays.positions(N), out)
  end)

  it("names a policy that it does not know", function()
    expect.error("argument", function() words(1):hint "steam" end, "steam", "stream")
  end)
end)
