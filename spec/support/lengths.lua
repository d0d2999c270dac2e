-- Lengths at which parallel code changes its ways.
local gp = require "gpuprim"
local device = require "spec.support.device"

local lengths = {}

-- Every length to 9, then one item either side of each of `boundaries`, in order.
local function around(boundaries)
  local result, known = { 0, 1, 2, 3, 4, 5, 6, 7, 8, 9 }, {}
  for _, boundary in ipairs(boundaries) do
    for n = math.max(boundary - 1, 10), boundary + 1 do
      if not known[n] then
        known[n] = true
        table.insert(result, n)
      end
    end
  end
  table.sort(result)
  return result
end

-- Each power of two, and three times each, up to `limit`: the sizes of vectors, warps and blocks.
local function round_numbers(limit)
  local result, boundary = {}, 12
  while boundary <= limit do
    table.insert(result, boundary)
    boundary = boundary % 3 == 0 and boundary // 3 * 4 or boundary // 2 * 3
  end
  return result
end

--- The tile size of each kernel that `action` could need, by the kernel's name. Where one
--- comes in several shapes, the first.
function lengths.tiles(action)
  local tiles = {}
  for _, kernel in ipairs(gp.precompile(action)) do
    tiles[kernel.name] = tiles[kernel.name] or kernel.tile_items
  end
  return tiles
end

--- Lengths around the real boundaries of all that `action` could need on this device: a warp's
--- share of a tile, half a tile, one and two, besides the small round numbers.
function lengths.sweep(action)
  local boundaries = round_numbers(device.choose { gpu = 1 << 16, default = 1 << 11 })
  for _, kernel in ipairs(gp.precompile(action)) do
    table.insert(boundaries, kernel.tile_items // 2)
    table.insert(boundaries, kernel.tile_items)
    if kernel.name ~= "bare_finish" then -- whose tile is one bucket
      table.insert(boundaries, 2 * kernel.tile_items)
    end
    table.insert(boundaries, kernel.tile_items // math.max(kernel.threads // 32, 1))
  end
  return around(boundaries)
end

--- Lengths around the round numbers up to `limit`, for what has no tiles.
function lengths.round(limit)
  return around(round_numbers(limit))
end

--- More than two tiles or chunks of 32-bit items, the last one ragged. The boundary sweep holds
--- it to that.
lengths.several_tiles = 50021

--- One length of each size class: nothing, a thread, a warp, a block, a tile, several.
lengths.classes = { 0, 1, 33, 1025, 4099, lengths.several_tiles }

--- More tiles than one look-back window holds; on a GPU, more than it runs at once.
lengths.many_tiles = device.choose { gpu = 5000011, default = 2100001 }

return lengths
