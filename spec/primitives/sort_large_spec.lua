-- Sorts too long for a reference in Lua. The device checks a proof instead: each result is the key
-- at its position, and (key, position) rises strictly, so the order is whole and stable.
local gp = require "gpuprim"
local device = require "spec.support.device"
local expect = require "spec.support.expect"
local lengths = require "spec.support.lengths"
local numbers = require "spec.support.numbers"
local sort_paths = require "spec.support.sort_paths"

local SHAPES = { "uniform", "equal", "sorted", "reversed", "16 distinct", "Zipf", "bell-shaped",
  "ANDed", "16-bit", "cells", "two clusters", "many binades", "half equal" }

local KEY = [[
  u64 r = uniform<u64>(1, i), s = uniform<u64>(2, i), t = uniform<u64>(3, i);
  u64 keys[] = { r, 7, u64(i), u64(n - i), r % 16 * 0x1111111111111111, ~u64(0) / (r | 1),
                 u64(u32(r)) / 4 + u32(s) / 4 + u32(t) / 4, r & s & t, r >> 48,
                 r % (n / 8), (s % 2 << 31) + (r >> 50), r >> (32 + s % 20), s % 2 ? r : 7 };
  return keys[shape];]]

local PROOF = [[
  if (sorted[i] != keys[x]) return false;
  if (i == 0 || i % segment == 0) return x / segment == i / segment;
  return x / segment == i / segment &&
         (sorted[i - 1] < sorted[i] || (sorted[i - 1] == sorted[i] && order[i - 1] < x));]]

local function make_keys(type, n, shape)
  return gp.range(1, n):map({ KEY, n = n, shape = shape - 1 }, type):copy()
end

local function offsets_of(n)
  return gp.range(0, n - 1, { type = "u32" }):copy()
end

local function prove(keys, sorted, order, segment)
  local proof = { PROOF, keys = keys, sorted = sorted, order = order, segment = segment or #keys }
  expect.same(#keys, order:count(proof), "items in their place")
end

local function check(keys, options)
  local sorted, order = keys:sort_by_key(offsets_of(#keys), options)
  prove(keys, sorted, order)
  prove(keys, keys:sort(options), order)
  return sorted, order
end

local SIZES = device.choose {
  gpu = { 8000, (1 << 18) + 1, (1 << 20) - 1, lengths.many_tiles, 20000003 },
  cpu = { 1000003 },
  sim = { 4000, 70001 },
}

for type, tag in numbers.sample({ "u32", "i64", "f32", "f64", "i16" }, "u32") do
  describe(("a long sort of %s keys #ci that are%s"):format(type, tag), function()
    for shape, name in ipairs(SHAPES) do
      it(name, function()
        for _, n in ipairs(SIZES) do
          check(make_keys(type, n, shape))
        end
      end)
    end
  end)
end

describe("a sort in bare buckets", function()
  local n = lengths.many_tiles
  local SPREAD = "(uniform<f32>(1, i) - 0.3) * exp2(-f32(uniform<u32>(2, i) % binades))"

  for type, tag in numbers.sample({ "f32", "f64" }, device.choose { gpu = "f32", default = "" }) do
    local stable = type == "f64" and "buckets" or "onesweep"
    for _, case in ipairs {
      { "takes keys of many binades", binades = 20, path = "bare_buckets" },
      { "takes infinities, and a NaN", math.huge, -math.huge, 0 / 0, path = "bare_buckets" },
      { "leaves zeros of both signs to a stable path", 0.0, -0.0, 0.0, path = stable },
      { "leaves NaNs that differ to a stable path", 0 / 0, -(0 / 0), 0 / 0, path = stable },
    } do
      it(("%s, as %s%s"):format(case[1], type, tag), function()
        local keys = gp.range(1, n):map({ SPREAD, binades = case.binades or 1 }, type):copy()
        for k = 2, #case do
          keys[k * 10007] = case[k]
        end
        for _, descending in ipairs { false, true } do
          local wanted = keys:sort { descending = descending, less = "a < b || (a == a && b != b)" }
          expect.bytes(wanted:bytes(), sort_paths.expect(case.path, function()
            return keys:sort { descending = descending }
          end):bytes())
        end
      end)
    end
  end

  it("takes keys that come in runs #ci", function()
    local keys = gp.range(1, n)
      :map({ "i % 50 ? u32(i * (~0U / n)) : uniform<u32>(1, i)", n = n }, "u32"):copy()
    local _, order = keys:sort_by_key(offsets_of(n))
    prove(keys, sort_paths.expect("bare_buckets", function() return keys:sort() end), order)
  end)
end)

describe("a long sort #ci", function()
  local n = SIZES[#SIZES]

  it("of millions works in place, and is refused an `out` shifted by one item", function()
    local keys = make_keys("u32", lengths.many_tiles, 1)
    local sorted, order = keys:copy(), offsets_of(#keys)
    expect.error("argument", function() sorted:slice(2):sort { out = sorted:slice(1, -2) } end)
    sorted:sort_by_key(order, { out = { sorted, order } })
    prove(keys, sorted, order)
    local alone = keys:copy()
    prove(keys, alone:sort { out = alone }, order)
  end)

  it("takes `less`", function()
    check(make_keys("u32", n, #SHAPES), { less = "a < b" })
  end)

  it("in segments keeps each to itself", function()
    local keys = make_keys("u32", n, #SHAPES)
    for _, segment in ipairs { 3, 300, 5000, n // 3 + 1 } do
      local offsets = gp.range(0, n + segment - 1, segment)
        :map({ "min(x, n)", n = n }, "i32"):copy()
      local sorted, order = keys:segmented_sort(offsets, { values = offsets_of(n) })
      prove(keys, sorted, order, segment)
      prove(keys, keys:segmented_sort(offsets), order, segment)
    end
  end)

  it("agrees with topk", function()
    for shape in ipairs(SHAPES) do
      local keys = make_keys("u32", n, shape)
      local sorted, order = keys:sort_by_key(offsets_of(n))
      expect.same({ sorted:slice(1, 3000):totable(), order:slice(1, 3000):totable() },
        { keys:topk(3000, { smallest = true, base = 0 }) }, SHAPES[shape])
    end
  end)
end)
