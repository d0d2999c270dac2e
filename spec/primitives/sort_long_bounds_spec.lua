-- The sorts that a GPU keeps for millions of items. It picks them by the bound, so a count far
-- below that reaches them at lengths which the stand-in, and a reference in Lua, can afford.
local gp = require "gpuprim"
local device = require "spec.support.device"
local expect = require "spec.support.expect"
local lengths = require "spec.support.lengths"
local numbers = require "spec.support.numbers"
local reference = require "spec.support.reference"
local sort_paths = require "spec.support.sort_paths"

local BOUND = (1 << 22) + 1
local LENGTHS = device.choose { gpu = { 131072, 140001, 1000003, BOUND }, default = { 140001 } }

-- Where `in_buckets` is absent, the sample may go either way.
local SHAPES = {
  { "uniform", "r", in_buckets = true },
  { "bell-shaped", "r / 4 + s / 4 + t / 4", in_buckets = true },
  { "rare when large", "r < s ? r : s", in_buckets = true },
  { "far from zero", "(u64(1) << 63) + r / 16", in_buckets = true },
  { "each there some twenty times", "uniform<u64>(4, r % (n / 20))", in_buckets = true },
  { "in tight clusters", "uniform<u64>(4, r % (n / 300)) + (s >> 24)" },
  { "with a few far outliers", "r % 9973 == 0 ? s : r >> 6" },
  { "with one that overfills its bucket", "r % n < 7000 ? u64(3) << 61 : s" },
  { "with one too common for a bucket that it shares", "r % n < 30000 ? u64(3) << 61 : s",
    in_buckets = false },
  { "with a common one far from the rest", "r % 4 == 0 ? ~u64(0) : s / 4 + (u64(1) << 63)",
    in_buckets = true },
  { "only four", "r % 4 * 0x3579bdf13579bdf1", in_buckets = true },
  { "only four, but for one that the sample misses",
    "r % 4 * 0x3579bdf13579bdf1 + (u64(i == n / 2) << 42)", in_buckets = false },
}

local function make_keys(type, n, shape)
  local source = { "u64 r = uniform<u64>(1, i), s = uniform<u64>(2, i), t = uniform<u64>(3, i);",
    "u64 keys[] = {" }
  for k, entry in ipairs(SHAPES) do
    source[k + 2] = entry[2] .. ","
  end
  source[#source + 1] = "};" .. (({
    f32 = "return f32(i64(keys[shape] - (u64(1) << 63))) * 0x1p-60F;",
    f64 = "return f64(i64(keys[shape] - (u64(1) << 63))) * 0x1p-60;",
  })[type] or ("return %s(keys[shape] >> %d);"):format(type, 64 - 8 * gp[type].size))
  local keys = gp.empty(type, BOUND)
  gp.range(1, n):map({ table.concat(source, " "), n = n, shape = shape - 1 }, type)
    :copy { out = keys:slice(1, n) }
  return keys:first(gp.buffer("i64", { n })), keys:slice(1, n)
end

local function sorted_in_lua(keys)
  local items, is_unsigned = keys:totable(), keys.type.name == "u64"
  table.sort(items, is_unsigned and math.ult or nil)
  return gp.buffer(keys.type, items)
end

-- Under a count, 32-bit keys go to buckets only if they have values.
local function sort(keys, in_place_descending)
  if keys.type.size > 4 then
    return keys:sort(in_place_descending and { descending = true, out = keys } or nil)
  end
  local values = keys:copy()
  local sorted, moved = keys:sort_by_key(values,
    in_place_descending and { descending = true, out = { keys, values } } or nil)
  expect.bytes(sorted:bytes(), moved:bytes(), "the values")
  return sorted
end

for type, tag in numbers.sample({ "u32", "i32", "u64", "i64", "f32", "f64" }, "f32") do
  describe(("a sort in buckets, of %s keys #lua54 #ci%s"):format(type, tag), function()
    for shape, entry in ipairs(SHAPES) do
      it(entry[1], function()
        for _, n in ipairs(LENGTHS) do
          local keys, filled = make_keys(type, n, shape)
          local wanted = n < 1e6 and sorted_in_lua(filled) or filled:sort_by_key(filled)
          local taken = sort_paths.taken(function()
            if shape % 2 == 1 then
              expect.bytes(wanted:bytes(), sort(keys):bytes())
            else
              sort(keys, true)
              expect.bytes(wanted:reverse():bytes(), filled:bytes())
            end
          end)
          if device.name ~= "cpu" and entry.in_buckets ~= nil then
            expect.same(entry.in_buckets, taken == "buckets", ("%d keys took %s"):format(n, taken))
          end
        end
      end)
    end
  end)
end

describe("a sort in buckets #sanitize", function()
  it("keeps zeros of both signs, and NaNs, in their order", function()
    for _, twins in ipairs { { 0.0, -0.0 }, { 0 / 0, -(0 / 0) }, { math.huge, -math.huge } } do
      local keys, filled = make_keys("f32", LENGTHS[1], 1)
      for k = 1, 12 do
        filled[k * 10007] = twins[k * k % 3 + 1]
      end
      local sorted = sort_paths.expect("buckets", function() return sort(keys) end)
      expect.bytes(filled:sort():bytes(), sorted:bytes())
    end
  end)

  it("is stable in a bucket of up to two tiles, and in a larger one of equal keys", function()
    local function argsort(x) return x:argsort { type = "u32" } end
    local tile = lengths.tiles(function() argsort(gp.empty("u32", 1)) end).bucket_finish or 1000
    local n = 39 * tile
    for _, crowd in ipairs { { tiles = 1.2, keys = 9 }, { tiles = 1.7, keys = 9 },
      { tiles = 9, keys = 1 } } do
      local keys, filled = make_keys("u32", n, 1)
      filled:map({ "uniform<u32>(7, i) % n < size ? (3U << 30) + x % keys : x / 2", n = n,
        size = math.floor(crowd.tiles * tile), keys = crowd.keys }):copy { out = filled }
      expect.same(reference.argsort(filled:totable()),
        sort_paths.expect("buckets", function() return argsort(keys) end), crowd.tiles .. " tiles")
    end
  end)

  it("keeps the least integers apart, though the greatest are far off", function()
    for _, type in ipairs { "u32", "i32" } do
      local keys, filled = make_keys(type, LENGTHS[1], 1)
      filled:map("i % 5 ? T(i % 2) : x / 4 + (3 << 28)"):copy { out = filled }
      expect.bytes(sorted_in_lua(filled):bytes(),
        sort_paths.expect("buckets", function() return sort(keys) end):bytes())
    end
  end)

  it("takes a count that fits one block, and a slice that is not aligned", function()
    local keys = gp.random("f32", BOUND + 1, 1):copy():slice(2)
    for _, n in ipairs { 0, 1, 1000, LENGTHS[1] } do
      local sorted = sort_paths.expect(n > 1000 and "buckets" or "one_block", function()
        return sort(keys:first(gp.buffer("i64", { n })))
      end)
      expect.bytes(sorted_in_lua(keys:slice(1, n)):bytes(), sorted:bytes())
    end
  end)
end)

it("a count of narrow keys is sorted in one launch, by a block or by digits #sanitize", function()
  local function counted(n)
    local all = gp.random("f32", BOUND, n):copy()
    return all:first(gp.buffer("i64", { n })), all:slice(1, n)
  end
  local tile = lengths.tiles(function() counted(1):sort() end).counted_sort or 1000
  for _, n in ipairs { 0, 1, tile, tile + 1, 2 * tile + 1, LENGTHS[#LENGTHS] } do
    local keys, filled = counted(n)
    local wanted = n < 1e6 and sorted_in_lua(filled) or filled:sort()
    sort_paths.expect(n > tile and "onesweep" or "one_block", function()
      expect.bytes(wanted:bytes(), keys:sort():bytes())
      keys:sort { descending = true, out = keys }
    end)
    expect.bytes(wanted:reverse():bytes(), filled:bytes())
  end
end)

describe("a comparison sort that merges many runs at once #sanitize #ci", function()
  local function numbered(n, bound)
    local items = gp.empty("u32", bound or BOUND)
    gp.range(0, n - 1):map("(uniform<u32>(5, i) % 1000) << 22 | i", "u32")
      :copy { out = items:slice(1, n) }
    return items:first(gp.buffer("i64", { n })), items:slice(1, n)
  end
  local function settle()
    local ok, problem = pcall(gp.sync)
    assert(ok or problem:find "gpuprim argument error", problem)
  end
  local LESS = [[how == 0 ? a >> 22 < b >> 22 : how == 1 ? a >> 22 <= b >> 22
    : (a * 7 ^ b) % 3 == 0]]

  it("is stable", function()
    local options = { less = { LESS, how = 0 } }
    local tiles = lengths.tiles(function() gp.empty("u32", 1):sort(options) end)
    local tile = tiles.merge_tiles or tiles.merge_sort
    -- The first runs are a tile long under the first bound, and two under the second.
    for size, bound in ipairs { 512 * tile, 512 * tile + 1 } do
      local run = size * tile
      for _, n in ipairs { 0, 1, run - 1, run, run + 1, 8 * run, 8 * run + 1,
        device.choose { gpu = 64 * run + 1, default = 140001 } } do
        local items, filled = numbered(n, bound)
        local sorted = sort_paths.expect("multiway", function() return items:sort(options) end)
        expect.bytes(sorted_in_lua(filled):bytes(), sorted:bytes())
      end
    end
  end)

  it("takes bytes, whether their runs mix or follow on from each other", function()
    local n = device.choose { gpu = 1000003, default = 60001 }
    for _, is_ordered in ipairs { false, true } do
      local bytes = gp.empty("u8", 2 * BOUND)
      gp.range(1, n):map({ "(ordered ? 16 * i / n : uniform<u8>(4, i) % 16) * 16 + i % 13",
        ordered = is_ordered, n = n }, "u8"):copy { out = bytes:slice(1, n) }
      local wanted = reference.sort(bytes:slice(1, n):totable(),
        function(a, b) return a >> 4 < b >> 4 end)
      local sorted = sort_paths.expect("multiway", function()
        return bytes:first(gp.buffer("i64", { n })):sort { less = "a >> 4 < b >> 4" }
      end)
      expect.same(wanted, sorted)
    end
  end)

  it("stays within bounds under a `less` that changes its mind", function()
    local fickle = { "(uniform<u32>(1, ++*(volatile u32 *)calls.data) % 16 == 0) != (a < b)",
      calls = gp.buffer("u32", 1) }
    local items, filled = numbered(20000)
    local known = {}
    for _, item in ipairs(filled:totable()) do
      known[item] = true
    end
    items:sort { less = fickle, out = items }
    settle()
    for _, item in ipairs(filled:totable()) do
      assert(known[item], "an item came from nowhere")
    end
  end)

  it("loses no item to a `less` that is no order", function()
    for how = 1, 2 do
      local items, filled = numbered(80001)
      local wanted = sorted_in_lua(filled)
      items:sort { less = { LESS, how = how }, out = items }
      settle()
      expect.bytes(wanted:bytes(), sorted_in_lua(filled):bytes())
    end
  end)
end)
