-- Each path of the sorts, shown to have run, on either side of its own tiles. A GPU picks a path by
-- the bound, so a count below that brings any path to any length.
local gp = require "gpuprim"
local arrays = require "spec.support.arrays"
local device = require "spec.support.device"
local expect = require "spec.support.expect"
local kinds = require "spec.support.kinds"
local lengths = require "spec.support.lengths"
local random = require "spec.support.random"
local reference = require "spec.support.reference"
local sort_paths = require "spec.support.sort_paths"

local less = kinds.usual.less

-- `few` is the path for no more items than one tile holds, if that is another.
local PATHS = {
  { "one_block", kernel = "bucket_finish" },
  { "sample_sort", kernel = "split_tiles", bound = 100000 },
  { "onesweep", kernel = "radix_sort", bound = 100000, bits = { 3, 11 } },
  { "onesweep", kernel = "radix_passes", bound = (1 << 21) + 1, bits = { 0, 20 },
    few = "one_block" },
  { "buckets", kernel = "radix_passes", bound = (1 << 21) + 1, few = "one_block" },
  { "enumeration", kernel = "rank_items", bound = 150, less = less },
  { "sample_sort", kernel = "split_tiles", bound = 100000, less = less },
  { "multiway", kernel = "merge_tiles", bound = (1 << 22) + 1, less = less },
}

local function first(values, bound)
  local buffer = gp.empty("u32", bound)
  buffer:slice(1, #values):set(values)
  return buffer:first(gp.buffer("i64", { #values }))
end

local function check(path)
  local options = { less = path.less and path.less.source, bits = path.bits }
  local mask = path.bits and (1 << path.bits[2]) - (1 << path.bits[1])
  local before = path.less and path.less.lua
    or mask and function(a, b) return a & mask < b & mask end
  local tiles = lengths.tiles(function() kinds.words(1):sort_by_key(kinds.words(1), options) end)
  local tile = tiles[path.kernel]
  local bound = path.bound or tile
  for _, n in ipairs { 0, 1, tile - 1, tile, tile + 1, 2 * tile, 2 * tile + 1, 5 * tile - 1 } do
    n = math.min(n, bound)
    local keys = random.new(n):numbers("u32", n)
    local order = reference.argsort(keys, before)
    local name = path.few and n <= tiles.bucket_finish and path.few or path[1]
    local x, positions = first(keys, bound), gp.range(1, bound, { type = "u32" }):copy()
    expect.same({ arrays.gather(keys, order), order },
      { sort_paths.expect(name, function() return x:sort_by_key(positions, options) end) },
      ("%d items"):format(n))
  end
end

if device.name == "cpu" then
  it("the CPU sorts by digits, and with `less` by merging", function()
    local x = kinds.words { 3, 1, 2 }
    expect.same("cpu_radix", (sort_paths.taken(function() x:sort() end)))
    expect.same("cpu_merge", (sort_paths.taken(function() x:sort { less = less.source } end)))
  end)
else
  describe("around the ends of its tiles, a sort is stable by the path #sanitize", function()
    for _, path in ipairs(PATHS) do
      it(("%s, in %s"):format(path[1], path.kernel), function() check(path) end)
    end
  end)
end

for _, type in ipairs { "i8", "u16" } do
  it(("one block sorts a tile of %s by digits #sanitize"):format(type), function()
    local tile = lengths.tiles(function()
      gp.buffer(type, 1):sort_by_key(kinds.words(1))
    end).bucket_finish or 1000
    for _, n in ipairs { 1, 33, tile // 2 + 1, tile } do
      local keys, positions = random.new(n):numbers(type, n), arrays.positions(n)
      local x, values = gp.buffer(type, keys), kinds.words(positions)
      x:sort_by_key(values, { out = { x, values } })
      expect.same({ reference.sort_by_key(keys, positions) }, { x, values })
    end
  end)
end

-- A third key may differ from the least in only some of the bits that the greatest does.
for type, sets in pairs {
  i32 = { { -5, 0x12345679 }, { 0x10, 0x11, 0x70000013 }, { 0x7ffffffe, 0x7fffffff } },
  f64 = { { -0.3, 1e10 }, { 1.0, 1.25, 1.75 }, { 0.1, math.huge } },
} do
  it(("a tile of two or three distinct %s keys is sorted stably #sanitize"):format(type), function()
    local n, offsets = 3000, { 0, 7, 1500, 3000 }
    for seed, set in ipairs(sets) do
      local keys, positions = random.new(seed):picks(n, set), arrays.positions(n)
      local x, values = gp.buffer(type, keys), kinds.words(positions)
      expect.same({ reference.sort_by_key(keys, positions) }, { x:sort_by_key(values) })
      expect.same({ reference.segmented_sort(keys, offsets, nil, positions) },
        { x:segmented_sort(offsets, { values = values }) })
    end
  end)
end

it("an enumeration sort keeps the order of ties between its blocks #sanitize", function()
  local rng, options = random.new(3), { less = less.source }
  -- It takes 128 items for each multiprocessor, if they fit, so small GPUs sample the longest.
  for _, n in ipairs { 2, 30, 31, 32, 127, 129, 383, 384, 13001 } do
    local keys, positions = rng:picks(n, rng:numbers("u32", 9)), arrays.positions(n)
    local x, values = kinds.words(keys), kinds.words(positions)
    local path, sorted, moved = sort_paths.taken(function()
      return x:sort_by_key(values, options)
    end)
    assert(path == "enumeration" or n > 384 or device.name == "cpu", path)
    expect.same({ reference.sort_by_key(keys, positions, less.lua) }, { sorted, moved })
    for _, longest in ipairs { 3, 40, n } do
      local offsets = rng:offsets(1, n - 1, function() return rng:integer(0, longest) end)
      expect.same({ reference.segmented_sort(keys, offsets, less.lua, positions) },
        { x:segmented_sort(offsets, { less = less.source, values = values }) })
    end
  end
end)

if device.name ~= "cpu" then
  it("a sample sort gives up on a faulty `less` once it shows #ci", function()
    local n = 400000
    local x = gp.random("f32", n, 1):map { "i % 50 == 0 ? nan : x", nan = 0 / 0 }:copy()
    for _, margin in ipairs { 0.0, 0.2 } do
      local calls = gp.buffer("u64", 1)
      local faulty = { "atomicAdd((u64 *)calls.data, 1ULL); return a + margin < b;",
        calls = calls, margin = margin }
      expect.error("argument", function()
        x:sort { less = faulty }
        gp.sync()
      end)
      assert(calls[1] < 100 * n, calls[1] // n .. " comparisons an item")
    end
  end)

  it("a sample sort is right if its sample is of no use #sanitize", function()
    -- Only the samples are ranked in blocks of 1,024, so the splitters come in no order.
    local misled = gp.buffer("u32", 1)
    local misleading = { [[
      if (blockDim.x == 1024) atomicOr((u32 *)misled.data, 1U);
      return blockDim.x != 1024 && a >> 20 < b >> 20;]], misled = misled }
    local keys = random.new(2):numbers("u32", 60000)
    expect.same(reference.sort(keys, function(a, b) return a >> 20 < b >> 20 end),
      sort_paths.expect("sample_sort", function()
        return kinds.words(keys):sort { less = misleading }
      end))
    expect.same(1, misled[1])
  end)
end
