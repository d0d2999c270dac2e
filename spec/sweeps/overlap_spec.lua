local gp = require "gpuprim"
local arrays = require "spec.support.arrays"
local catalogue = require "spec.support.catalogue"
local expect = require "spec.support.expect"
local lengths = require "spec.support.lengths"
local random = require "spec.support.random"
local reference = require "spec.support.reference"
local trial = require "spec.support.trial"

local N = lengths.several_tiles

local function refused(action)
  expect.error("argument", action, "overlap")
end

-- The inputs that hold the items of a primitive's results, in their order.
local function write_in_place(run)
  local first = run.primitive.name == "scan_by_key" and 2 or 1
  run:set_out(arrays.slice(run.inputs, first, first + #run.primitive.writes - 1))
end

describe("in place,", function()
  for _, primitive in ipairs(catalogue) do
    if primitive.in_place then
      it(primitive.name .. " works, and returns its `out` #sanitize", function()
        for _, n in ipairs(lengths.classes) do
          local run = trial.new(primitive.name, n)
          write_in_place(run)
          local results = run:call()
          run:check(results)
          assert.same(run.outs, results)
        end
      end)
    end
  end
end)

describe("an `out` that overlaps an input is refused by", function()
  for _, primitive in ipairs(catalogue) do
    if primitive.writes and not primitive.overlaps then
      it(primitive.name, function()
        local may_coincide = primitive.in_place or primitive.name == "argsort"
          or primitive.name == "scan exactly"
        for _, shift in ipairs(may_coincide and { 1 } or { 0, 1 }) do
          local run = trial.new(primitive.name, 200)
          run:write_to(gp.empty)
          local type, length = run.outs[1].type, #run.outs[1]
          local shared = gp.buffer(type, 1000)
          run.inputs[1] = shared:slice(1, 200)
          run.outs[1] = shared:slice(1 + shift, length + shift)
          run:set_out(run.outs)
          refused(function() run:call() end)
        end
      end)
    end
  end
end)

describe("an `out` may overlap the input anywhere in", function()
  for _, primitive in ipairs(catalogue) do
    if primitive.overlaps and primitive.writes[1] == "item" then
      it(primitive.name, function()
        for _, shift in ipairs { -7, 0, 1, 5000 } do
          local run, shared = trial.new(primitive.name, N), gp.buffer("u32", 2 * N + 5010)
          run.inputs[1] = shared:slice(8, N + 7):set(run.values[1])
          run:set_out { shared:slice(8 + shift, (primitive.filled and 2 * N or N) + 7 + shift) }
          run:check()
        end
      end)
    end
  end
end)

describe("overlap", function()
  local values, x
  before_each(function()
    values = random.new(1):integers(N, 0, 1000)
    x = gp.buffer("u32", values)
  end)

  local function add(a, b)
    return a + b
  end

  it("is allowed through map, zip, field, hint, first and an equal slice", function()
    local count = gp.buffer("i32", { N - 1 })
    local view = gp.zip({ p = x:slice(2):hint "keep", q = x:slice(2) }):field("p"):map "2 * x"
    view:first(count):scan { out = x:slice(2) }
    local doubled = arrays.map(arrays.slice(values, 2), function(v) return 2 * v end)
    expect.same(arrays.join({ values[1] }, reference.scan(doubled, add)), x)
  end)

  it("lets two columns trade places", function()
    local y = gp.buffer("u32", N)
    gp.zip({ p = x, q = y }):copy { out = gp.zip { p = y, q = x } }
    expect.same({ arrays.filled(N, 0), values }, { x, y })
  end)

  it("lets a sort write over the items that its keys come from", function()
    x:sort { by = x:map "x % 7", out = x }
    expect.same(reference.sort(values, function(a, b) return a % 7 < b % 7 end), x)
  end)

  it("lets argsort write positions over its keys", function()
    x:argsort { out = x }
    expect.same(reference.argsort(values), x)
  end)

  it("is not what neighbouring slices do", function()
    x:slice(1, 100):reverse():copy { out = x:slice(101, 200) }
    expect.same(arrays.reverse(arrays.slice(values, 1, 100)), x:slice(101, 200))
  end)

  it("is not what different fields do", function()
    local Pair = gp.struct("Pair", { { "first", "u32" }, { "second", "u32" } })
    local pairs = gp.buffer(Pair, { { first = 1, second = 0 }, { first = 2, second = 0 } })
    pairs:field("first"):reverse():copy { out = pairs:field "second" }
    expect.same({ { first = 1, second = 2 }, { first = 2, second = 1 } }, pairs)
    refused(function() pairs:field("first"):reverse():copy { out = pairs:field "first" } end)
    refused(function() pairs:reverse():field("second"):copy { out = pairs:field "second" } end)
  end)

  it("is refused through any view that moves items, and nothing is written", function()
    local order = gp.shuffle(N, 1)
    refused(function() x:reverse():copy { out = x } end)
    refused(function() x:scan { out = x:reverse() } end)
    refused(function() x:gather(order):sort { out = x } end)
    refused(function() x:copy { out = x:gather(order) } end)
    refused(function() x:slice(2):copy { out = x:slice(1, -2) } end)
    refused(function() x:slice(1, 2):copy { out = x:slice(2, 3) } end)
    expect.same(values, x)
  end)

  it("is refused with a buffer parameter", function()
    local other = gp.buffer("u32", N)
    refused(function() other:map({ "lut[i]", lut = x }):copy { out = x } end)
    refused(function() other:scan({ "a + b + lut[0]", lut = x:slice(N) }, { out = x }) end)
    refused(function() other:copy { out = x:onwrite({ "lut[x]", lut = x }, "u32") } end)
  end)

  it("is refused with the positions of a scatter, offsets, flags or needles", function()
    local other = gp.buffer("u32", N)
    refused(function() other:copy { out = x:gather(x) } end)
    refused(function() other:segmented_scan(x:slice(1, 2), "sum", { out = x }) end)
    refused(function() other:partition(x, { out = { x, other:copy() } }) end)
    refused(function() other:lower_bound(x, { out = x }) end)
  end)

  it("is refused between results", function()
    local out = gp.buffer("u32", N)
    refused(function() x:sort_by_key(x, { out = { out, out } }) end)
    refused(function() x:unique { out = out, count = out:slice(1, 1) } end)
    refused(function() gp.zip({ p = x, q = x }):copy { out = gp.zip { p = out, q = out } } end)
  end)

  it("is refused for a reduction, which is not in place", function()
    refused(function() x:sum { out = x:slice(1, 1) } end)
  end)
end)

describe("structs that are borrowed half an item apart", function()
  it("are not in place", function()
    local Pair = gp.struct("Pair", { { "a", "i32" }, { "b", "i32" } })
    local x = gp.buffer("i32", { 1, 2, 3, 4, 5 })
    local early, late = gp.wrap(x:pointer(), Pair, 2), gp.wrap(x:slice(2):pointer(), Pair, 2)
    expect.error("argument", function() early:copy { out = late } end, "overlaps")
    expect.error("argument", function() late:copy { out = early } end, "overlaps")
    expect.same({ 1, 2, 3, 4, 5 }, x)
  end)
end)
