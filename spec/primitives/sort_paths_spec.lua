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

local PATHS = {
  { "block_radix", kernel = "radix_block" },
  { "short_onesweep", kernel = "radix_sort", bound = 100000 },
  { "onesweep", kernel = "radix_passes", bound = (1 << 21) + 1 },
  { "enumeration", kernel = "rank_items", bound = 150, less = less },
  { "merge_sort", kernel = "merge_sort", bound = 100000, less = less },
  { "multiway", kernel = "merge_tiles", bound = (1 << 22) + 1, less = less },
}

local function first(values, bound)
  local buffer = gp.empty("u32", bound)
  buffer:slice(1, #values):set(values)
  return buffer:first(gp.buffer("i64", { #values }))
end

local function check(path)
  local options = { less = path.less and path.less.source }
  local tiles = lengths.tiles(function() kinds.words(1):sort_by_key(kinds.words(1), options) end)
  local tile = tiles[path.kernel]
  local bound = path.bound or tile
  for _, n in ipairs { 0, 1, tile - 1, tile, tile + 1, 2 * tile, 2 * tile + 1, 5 * tile - 1 } do
    n = math.min(n, bound)
    local keys = random.new(n):numbers("u32", n)
    local order = reference.argsort(keys, path.less and path.less.lua)
    local x, positions = first(keys, bound), gp.range(1, bound, { type = "u32" }):copy()
    expect.same({ arrays.gather(keys, order), order },
      { sort_paths.expect(path[1], function() return x:sort_by_key(positions, options) end) },
      ("%d items"):format(n))
  end
end

if device.name == "cpu" then
  it("the CPU sorts by digits, and with `less` by merging", function()
    local x = kinds.words { 3, 1, 2 }
    expect.same("cpu_radix", (sort_paths.taken(function() x:sort() end)))
    expect.same("merge_sort", (sort_paths.taken(function() x:sort { less = less.source } end)))
  end)
else
  describe("around the ends of its tiles, a sort is stable by the path #sanitize", function()
    for _, path in ipairs(PATHS) do
      it(path[1], function() check(path) end)
    end
  end)
end

it("a segmented sort merges only if a segment is long", function()
  local n = lengths.several_tiles
  local keys = random.new(1):numbers("u32", n)
  for length, path in pairs { [10] = "whole_segments", [20000] = "merge_sort" } do
    local offsets = arrays.build(n // length + 1, function(k) return (k - 1) * length end)
    local taken, sorted =
      sort_paths.taken(function() return kinds.words(keys):segmented_sort(offsets) end)
    expect.same(path, taken)
    expect.same((reference.segmented_sort(keys, offsets, kinds.usual.order)), sorted)
  end
end)
