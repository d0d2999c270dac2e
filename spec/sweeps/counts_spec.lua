-- Lengths that live on the device: `first`, and the option `count`.
local gp = require "gpuprim"
local arrays = require "spec.support.arrays"
local catalogue = require "spec.support.catalogue"
local disguises = require "spec.support.disguises"
local expect = require "spec.support.expect"
local kinds = require "spec.support.kinds"
local lengths = require "spec.support.lengths"
local random = require "spec.support.random"
local reference = require "spec.support.reference"
local trial = require "spec.support.trial"

local words = kinds.words
local kind = kinds.usual

local function count_of(n)
  return gp.buffer("i32", { n })
end

describe("on the first `count` items,", function()
  local SIZES = { { 0, 5 }, { 1, 0 }, { 33, 1 }, { 0, 40000 }, { 700, 40000 }, { 20001, 30000 } }
  for _, primitive in ipairs(catalogue) do
    it(primitive.name .. " #sanitize", function()
      for _, size in ipairs(SIZES) do
        trial.new(primitive.name, size[1], disguises.counted(size[2])):check()
      end
    end)
  end
end)

-- A GPU shortens the tiles of these by the bound, so a long one reaches whole tiles with few items.
for _, case in ipairs { { kind, "#sanitize" }, { kinds.number "u8", "#ci" } } do
  describe(("in whole tiles of %s, aligned or not, %s"):format(case[1].name, case[2]), function()
    for _, name in ipairs { "scan", "scan_by_key", "segmented_scan", "select", "partition",
      "unique", "reduce_by_key", "expand" } do
      it(name, function()
        local function check(n, shift)
          local setup = disguises.counted(lengths.many_tiles, shift)
          setup.kind = case[1]
          trial.new(name, n, setup):check()
        end
        local kernel = gp.precompile(function() trial.new(name, 9, { kind = case[1] }):call() end)
        check(kernel[1].tile_items, 0)
        check(lengths.several_tiles, 0)
        check(lengths.several_tiles, 1)
      end)
    end
  end)
end

describe("the option `count` gets the length, even 0, of", function()
  for _, primitive in ipairs(catalogue) do
    if primitive.filled then
      it(primitive.name, function()
        for _, n in ipairs(lengths.classes) do
          local run = trial.new(primitive.name, n)
          local parts = primitive.name:find "partition" and #primitive.writes or 1
          local counts = arrays.build(parts, function() return count_of(-1) end)
          run.options.count = parts == 1 and counts[1] or counts
          run:check()
          for k, count in ipairs(counts) do
            expect.same(#run:expected()[k], count[1], run.context)
          end
        end
      end)
    end
  end
end)

describe("first", function()
  it("reads its count when the work runs", function()
    local count = count_of(1)
    local view = words({ 1, 2, 3 }):first(count)
    for n = 0, 3 do
      count[1] = n
      expect.same({ n, arrays.positions(n), n * (n + 1) // 2 }, { #view, view, view:sum() })
      assert.is_nil(view[n + 1])
    end
  end)

  it("takes a count of any integer type", function()
    for _, type in ipairs { "i8", "u8", "i16", "u32", "i64", "u64" } do
      local count = gp.buffer(type, { 9, 2, 9 }):slice(2, 2)
      expect.same({ 1, 2 }, words({ 1, 2, 3 }):first(count):copy())
    end
  end)

  it("refuses any other count", function()
    for _, count in ipairs { 2, gp.buffer("f32", 1), gp.buffer("i32", 2), gp.buffer("i32", 0) } do
      expect.error("argument", function() words(3):first(count) end, "first")
      expect.error("argument", function() words(3):unique { count = count } end, "count")
    end
  end)

  it("is sliced and reversed at its present length", function()
    local view = words({ 1, 2, 3, 4 }):first(count_of(3))
    expect.same({ { 3, 2, 1 }, { 2, 3 } }, { view:reverse(), view:slice(-2) })
    expect.error("argument", function() view:slice(1, 4) end)
  end)

  it("passes through map, zip and gather", function()
    local count = count_of(2)
    local x, positions = words({ 5, 6, 7 }):first(count), gp.buffer("i64", { 2, 1, 99 })
    local view = gp.zip({ p = x, q = words({ 10, 20 }):gather(positions:first(count)) })
    expect.same({ 25, 16 }, view:map("x.p + x.q", "u32"))
  end)

  it("gives results that share its count, in buffers as long as the bound", function()
    local count = count_of(3)
    local sorted = words({ 3, 1, 2, 0 }):first(count):sort()
    count[1] = 2
    expect.same({ 1, 2 }, sorted)
    count[1] = 4
    assert.equal(4, #sorted)
  end)

  it("needs an `out` that holds the bound, and fills only the count", function()
    local x, out = words({ 3, 1, 2, 0 }):first(count_of(2)), words { 9, 9, 9, 9 }
    expect.error("argument", function() x:sort { out = words(2) } end, "out", "4")
    expect.same({ 1, 3 }, x:sort { out = out })
    expect.same({ 1, 3, 9, 9 }, out)
  end)

  it("serves as `out`", function()
    local count, out = count_of(2), words { 9, 9, 9 }
    words({ 1, 2, 3 }):first(count):copy { out = out:first(count) }
    expect.same({ 1, 2, 9 }, out)
  end)

  it("matches a plain input as long as its bound, but not another count", function()
    local keys, values = words({ 2, 1, 0 }):first(count_of(2)), words { 7, 8, 9 }
    expect.same({ { 1, 2 }, { 8, 7 } }, { keys:sort_by_key(values) })
    expect.error("argument", function() keys:sort_by_key(values:first(count_of(2))) end, "count")
    expect.error("argument", function() keys:sort_by_key(words(2)) end)
  end)

  it("lets a call write the count that it reads", function()
    local values = random.new(1):integers(lengths.several_tiles, 0, 5)
    local count = count_of(#values)
    local odd = words(values):first(count):select(kind.odd.source, { count = count })
    local distinct = odd:unique { count = count }
    expect.same(reference.unique(reference.select(values, kind.odd.lua)), distinct)
  end)

  it("chains select, sort, scan and each, whatever the count turns out to be", function()
    local n, count = lengths.several_tiles, count_of(0)
    local values = random.new(2):numbers("u32", n)
    local x = words(values)
    for _, limit in ipairs { 0, 1 << 20, 1 << 31, 1 << 32 } do
      local sums, marks = words(n), words(n)
      local chosen = x:select({ "x < limit", limit = limit }, { count = count })
      local scanned = chosen:sort():scan(kind.combine.source, { out = sums })
      gp.each(scanned, { "marks[i] = ~sums[i];", marks = marks, sums = sums })

      local expected = reference.select(values, function(v) return v < limit end)
      expected = reference.scan(reference.sort(expected), kind.combine.lua)
      expected = arrays.map(expected, function(v) return v ~ 0xffffffff end)
      expect.same(arrays.join(expected, arrays.filled(n - #expected, 0)), marks)
    end
  end)

  it("refuses a `count` too narrow for the bound", function()
    expect.error("argument", function() words(256):unique { count = gp.buffer("u8", 1) } end, "u8")
  end)

  it("refuses an `out` with another count, however long it is", function()
    local x = words(4):first(gp.buffer("i32", { 2 }))
    for _, length in ipairs { 4, 9 } do
      local out = gp.buffer("u32", length):first(gp.buffer("i32", { 3 }))
      expect.error("argument", function() x:copy { out = out } end, "count")
    end
  end)
end)
