-- Lengths at which parallel code changes its ways.
local device = require "spec.support.device"

local lengths = {}

--- Every length to 9, then one item either side of each power of two and of three times each, up
--- to `limit`. Warps, tiles and chunks all have such sizes, whatever the tuning.
function lengths.sweep(limit)
  limit = limit or device.choose { gpu = 1 << 16, default = 1 << 15 }
  local result, boundary = { 0, 1, 2, 3, 4, 5, 6, 7, 8, 9 }, 12
  while boundary <= limit do
    table.move({ boundary - 1, boundary, boundary + 1 }, 1, 3, #result + 1, result)
    boundary = boundary % 3 == 0 and boundary // 3 * 4 or boundary // 2 * 3
  end
  return result
end

--- More than three tiles or chunks of any engine, the last one ragged.
lengths.several_tiles = 50021

--- One length of each size class: nothing, a thread, a warp, a block, a tile, several.
lengths.classes = { 0, 1, 33, 1025, 4099, lengths.several_tiles }

--- More tiles than one look-back window holds; on a GPU, more than it runs at once.
lengths.many_tiles = device.choose { gpu = 5000011, default = 2100001 }

return lengths
