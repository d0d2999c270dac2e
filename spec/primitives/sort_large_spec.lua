-- Sorts too long for a reference in Lua. The device checks a proof instead: each result is the key
-- at its position, and (key, position) rises strictly, so the order is whole and stable.
local gp = require "gpuprim"
local device = require "spec.support.device"
local expect = require "spec.support.expect"
local lengths = require "spec.support.lengths"
local numbers = require "spec.support.numbers"
local sort_paths = require "spec.support.sort_paths"

local SHAPES = { "uniform", "equal", "sorted", "reversed", "16 distinct", "Zipf", "bell-shaped",
  "ANDed", "16-bit", "half equal" }

local KEY = [[
  u64 r = uniform<u64>(1, i), s = uniform<u64>(2, i), t = uniform<u64>(3, i);
  u64 keys[] = { r, 7, u64(i), u64(n - i), r % 16 * 0x1111111111111111, ~u64(0) / (r | 1),
                 u64(u32(r)) / 4 + u32(s) / 4 + u32(t) / 4, r & s & t, r >> 48, s % 2 ? r : 7 };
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
  gpu = { (1 << 18) + 1, (1 << 20) - 1, lengths.many_tiles, 20000003 },
  cpu = { 1000003 },
  sim = { 140001 },
}

for type, tag in numbers.sample({ "u32", "i64", "f32", "f64", "i16" }, "u32") do
  describe(("a long sort of %s keys that are%s"):format(type, tag), function()
    for shape, name in ipairs(SHAPES) do
      it(name, function()
        for _, n in ipairs(SIZES) do
          check(make_keys(type, n, shape))
        end
      end)
    end
  end)
end

-- A GPU may sort by the high digits alone, and mend the ties.
describe("a long sort of 64-bit keys #sanitize", function()
  local TIED = [[
    u64 group = i % spacing < size ? i / spacing : n + i;
    u64 bits = uniform<u64>(1, group) << 16 | uniform<u16>(2, i) % 40 * 0x0101;
    return i64(bits);]]

  for name, layout in pairs {
    ["with a few short runs of ties"] = { size = 3, spacing = 100, paths = "high_digits $" },
    -- Runs of 16 are always mended, but other keys may join one by chance.
    ["with runs near the longest that is mended"] = { size = 12, spacing = 50000,
      paths = "high_digits $" },
    ["with runs too long to mend"] = { size = 33, spacing = 50000,
      paths = "high_digits second_sort $" },
    ["that all have many ties"] = { size = 200, spacing = 200, paths = "$" },
  } do
    it(name, function()
      for _, n in ipairs(device.choose { gpu = { 140001, 3000017 }, default = { 140001 } }) do
        local keys = gp.range(1, n)
          :map({ TIED, n = n, size = layout.size, spacing = layout.spacing }, "i64"):copy()
        local _, order = check(keys)
        local flipped = keys:map "~x":copy()
        local moved = offsets_of(n)
        local paths = layout.paths:gsub("%$", n > 1 << 21 and "onesweep" or "short_onesweep")
        sort_paths.expect(paths, function()
          flipped:sort_by_key(moved, { descending = true, out = { flipped, moved } })
        end)
        expect.bytes(order:bytes(), moved:bytes())
      end
    end)
  end
end)

describe("a long sort", function()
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
