local gp = require "gpuprim"
local arrays = require "spec.support.arrays"
local expect = require "spec.support.expect"
local kinds = require "spec.support.kinds"
local lengths = require "spec.support.lengths"
local numbers = require "spec.support.numbers"
local random = require "spec.support.random"
local reference = require "spec.support.reference"

local words = kinds.words
local N = lengths.several_tiles
local less = kinds.usual.less

-- Sorts keys alone and with their positions, which shows stability, in both directions.
local function check_sorts(type, keys, options, before)
  local x, positions = gp.buffer(type, keys), words(arrays.positions(#keys))
  for _, descending in ipairs { false, true } do
    options.descending = descending
    local order = reference.argsort(keys, descending and reference.reversed(before) or before)
    local sorted = arrays.gather(keys, order)
    expect.same(sorted, x:sort(options), "sort")
    expect.same({ sorted, order }, { x:sort_by_key(positions, options) }, "sort_by_key")
  end
end

describe("sort is stable in both directions", function()
  for type, tag in numbers.sample(numbers.integers, "u32", "i64") do
    it(("over the whole range of %s%s"):format(type, tag), function()
      for _, n in ipairs(lengths.classes) do
        local rng = random.new(n)
        local pool = arrays.join({ 0, 1, numbers.limits(type) }, rng:numbers(type, n // 20))
        check_sorts(type, rng:picks(n, pool), {}, numbers.order(type))
      end
    end)
  end

  it("with `less`, on keys that are in order or fall just once", function()
    local keys, offsets = {}, { 0 }
    -- Their merges take an odd and an even number of levels.
    for _, n in ipairs { 33, 64, 65, 127 } do
      for fall = 1, n do
        for k = 1, n do
          table.insert(keys, (k < fall and n + k or k) // 2 * 1000)
        end
        table.insert(offsets, #keys)
      end
    end
    local positions = arrays.positions(#keys)
    expect.same({ reference.segmented_sort(keys, offsets, nil, positions) },
      { words(keys):segmented_sort(offsets, { less = "a < b", values = words(positions) }) })
  end)

  local SHAPES = {
    ["equal keys"] = function() return 0xffffffff end,
    ["sorted keys"] = function(_, k) return k * 1000 end,
    ["sorted keys but the last"] = function(_, k) return k % N * 1000 end,
    ["sorted keys but one after a chunk"] = function(_, k) return k == 16385 and 0 or k end,
    ["reversed keys"] = function(_, k) return (N - k) * 1000 end,
    ["keys that differ in 8 middle bits"] = function(rng) return rng:integer(0, 255) << 12 | 1 end,
    ["keys that differ in one item"] = function(_, k) return k == 700 and 5 or 1 << 31 end,
    ["keys below 2^16"] = function(rng) return rng:integer(0, 0xffff) end,
    ["a few keys, far apart"] = function(rng) return rng:integer(0, 6) * 0x23456789 + 5 end,
    ["a few keys, two of them close"] = function(rng, k)
      return k == 700 and 0x23456789 or rng:integer(0, 6) * 0x23456789 + 5
    end,
    ["Zipf keys"] = function(rng) return 0xffffffff // rng:integer(1, 0xffffffff) end,
  }
  for name, key in pairs(SHAPES) do
    it("on " .. name, function()
      local rng = random.new(1)
      for _, n in ipairs { 1000, N } do
        check_sorts("u32", arrays.build(n, function(k) return key(rng, k) end), {})
      end
    end)
  end

  it("with `less`", function()
    for _, n in ipairs(lengths.classes) do
      check_sorts("u32", random.new(n):numbers("u32", n), { less = less.source }, less.lua)
    end
  end)

  it("on a few 64-bit keys, which their top bits may or may not tell apart #sanitize", function()
    for _, odd in ipairs { -1 << 58, 1 } do
      local keys = random.new(2):picks(3000, { math.mininteger, -7 << 50, 0, 3 << 60, odd })
      check_sorts("i64", keys, {}, numbers.order "i64")
      local offsets = { 0, 900, 2000, 3000 }
      expect.same(reference.segmented_sort(keys, offsets),
        gp.buffer("i64", keys):segmented_sort(offsets))
    end
  end)

  it("with `bits` #ci", function()
    for k, bits in ipairs { { 0, 1 }, { 3, 14 }, { 8, 16 }, { 5, 30 }, { 31, 32 }, { 0, 32 } } do
      local mask = (1 << bits[2]) - (1 << bits[1])
      for _, n in ipairs { 500, k % 2 == 0 and N or 5000 } do
        check_sorts("u32", random.new(k):numbers("u32", n), { bits = bits },
          function(a, b) return a & mask < b & mask end)
      end
    end
  end)
end)

describe("sort", function()
  it("puts false before true", function()
    expect.same({ false, true, true }, gp.buffer("bool", { true, false, true }):sort())
  end)

  it("takes its keys from `by`, a buffer or a view", function()
    local rng = random.new(1)
    local keys, values = rng:integers(N, 0, 1000), rng:numbers("u32", N)
    local expected = select(2, reference.sort_by_key(keys, values))
    expect.same(expected, words(values):sort { by = words(keys) })
    expect.same(expected, words(values):sort { by = words(arrays.reverse(keys)):reverse() })
  end)

  -- A radix sort skips the bytes that all keys share, so its result ends up in other places.
  it("reaches `out` however many bytes of the keys differ #ci", function()
    for _, mask in ipairs { 0, 0xff, 0xff00ff, 0xffffff00, 0xffffffff } do
      local keys = arrays.map(random.new(1):numbers("u32", 20000), function(v) return v & mask end)
      local sorted, order = reference.sort_by_key(keys, arrays.positions(#keys))
      local function fresh()
        return words(keys), words(arrays.positions(#keys))
      end
      local x, y = fresh()
      expect.same(order, x:argsort(), "argsort")
      expect.same(order, y:sort { by = x, out = y }, "by, in place")
      expect.same(sorted, x:sort { out = x }, "in place")
      for _, places in ipairs { { 1, 2 }, { 1, 3 }, { 3, 2 }, { 2, 1 }, { 2, 3 }, { 3, 1 } } do
        x, y = fresh()
        local out = arrays.gather({ x, y, words(#keys) }, places)
        expect.same({ sorted, order }, { x:sort_by_key(y, { out = out }) },
          ("mask %x, out %d and %d: "):format(mask, table.unpack(places)))
      end
    end
  end)

  it("refuses a field that the items lack", function()
    local records = gp.buffer(kinds.record(8).type, 3)
    expect.error("argument", function() records:sort { by = "kee" } end, "kee")
    expect.error("argument", function() words(3):sort { by = "key" } end, "key")
  end)

  it("refuses `bits` that are no range of an integer key", function()
    for _, bits in ipairs { { -1, 4 }, { 0, 33 }, { 9, 8 }, { 4 }, { 0.5, 4 }, 8 } do
      expect.error("argument", function() words(3):sort { bits = bits } end, "bits")
    end
    expect.error("argument", function() gp.buffer("f32", 3):sort { bits = { 0, 8 } } end, "bits")
    expect.error("argument", function() words(3):sort { bits = { 0, 8 }, less = "a < b" } end)
  end)

  it("carries values of 384 bytes intact #ci", function()
    local kind, rng = kinds.record(384), random.new(2)
    for _, n in ipairs { 3, 9001 } do
      local keys = rng:integers(n, 0, 500)
      local values = arrays.build(n, function() return kind.draw(rng) end)
      expect.same({ reference.sort_by_key(keys, values) },
        { words(keys):sort_by_key(gp.buffer(kind.type, values)) })
    end
  end)
end)

describe("a `less` that is no strict weak order loses no item in #ci", function()
  local SOURCE = [[mode == 0 ? a % 10 <= b % 10 : mode == 1 ? true
    : mode == 2 ? (a + 1) % 3 == b % 3 : uniform<u8>(a, b) < 128]]
  local CALLS = {
    sort = function(x, options) return x:sort(options) end,
    merge = function(x, options)
      return x:slice(1, #x // 3):merge(x:slice(#x // 3 + 1), options)
    end,
    segmented_sort = function(x, options)
      return x:segmented_sort({ 0, 2, #x // 2, #x }, options)
    end,
  }
  for name, call in pairs(CALLS) do
    it(name .. " #sanitize", function()
      for _, n in ipairs { 4, 100, 5000, N } do
        local values = n == 4 and { 11, 21, 3, 31 } or random.new(n):permutation(n)
        for mode = 0, 3 do
          local finished, result = pcall(function()
            return call(words(values), { less = { SOURCE, mode = mode } }):totable()
          end)
          if finished then
            table.sort(result)
            expect.same(reference.sort(values), result, ("mode %d of %d"):format(mode, n))
          else
            assert.equal("argument", expect.kind_of(result), result)
          end
        end
      end
    end)
  end
end)

describe("argsort", function()
  it("takes the options of sort, and counts from 0 with base = 0", function()
    local x = words { 30, 10, 30, 20 }
    expect.same({ 1, 3, 4, 2 }, x:argsort { descending = true })
    expect.same({ 1, 3, 0, 2 }, x:argsort { base = 0 })
  end)

  it("gives positions of `type`, or of the type of `out`, if that holds them", function()
    local x = words { 30, 10 }
    assert.equal(gp.u8, x:argsort({ type = "u8" }).type)
    expect.same({ 2, 1 }, x:argsort { out = gp.empty("u8", 2) })
    expect.same(255, words(256):argsort({ type = "u8", base = 0 })[256])
    expect.error("argument", function() words(256):argsort { type = "u8" } end, "u8")
  end)
end)

describe("topk", function()
  it("gives up to k items, best first, and ties go to the earlier #ci", function()
    for _, spread in ipairs { 0, 50, 0xffffffff } do
      local values = random.new(1):integers(N, 0, spread)
      local x = words(values)
      for _, smallest in ipairs { false, true } do
        local order = reference.argsort(values, not smallest and reference.reversed() or nil)
        for _, k in ipairs { 0, 1, 2, 33, 1025, 20000, N, N + 1, 1 << 40 } do
          local positions = arrays.slice(order, 1, math.min(k, N))
          expect.same({ arrays.gather(values, positions), positions },
            { x:topk(k, { smallest = smallest }) }, "top " .. k)
        end
      end
    end
  end)

  for _, type in ipairs { "u8", "i16" } do
    it(("finds %s keys, sorted or not, wherever a slice starts #sanitize"):format(type), function()
      local values = random.new(2):numbers(type, N)
      for _, keys in ipairs { values, reference.sort(values) } do
        for _, first in ipairs { 1, 4 } do
          local x, items = gp.buffer(type, keys):slice(first), arrays.slice(keys, first, N)
          local order = reference.argsort(items, reference.reversed())
          for _, k in ipairs { 1, 300, 20000 } do
            local positions = arrays.slice(order, 1, k)
            expect.same({ arrays.gather(items, positions), positions }, { x:topk(k) }, "top " .. k)
          end
        end
      end
    end)
  end

  it("takes keys from `by`, and counts from 0 with base = 0", function()
    expect.same({ { 8, 9 }, { 1, 2 } },
      { words({ 7, 8, 9 }):topk(2, { by = words { 1, 3, 2 }, base = 0 }) })
  end)

  it("refuses a k that is no length", function()
    for _, k in ipairs { -1, 1.5, "three" } do
      expect.error("argument", function() words(3):topk(k) end, "topk", tostring(k))
    end
  end)
end)
