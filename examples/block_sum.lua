-- A kernel of our own: each block totals its tile, and adds that to a variable of the module.
-- Needs a GPU.
local gp = require "gpuprim"

local mod = gp.module [=[
  #include <gpuprim/block.cuh>

  __device__ i32 total;

  __global__ void add(const i32 *x, i64 n) {
    const i64 start = blockIdx.x * 256LL;
    const auto tile = gp::Block<256>().first(n - start); // the last tile is partial
    i32 item;
    tile.load(item, x + start);
    const i32 sum = tile.reduce(item);
    if (tile.rank() == 0) atomicAdd(&total, sum);
  }
]=]

local ones = gp.buffer("i32", 1000):fill(1)
mod:launch("add", { items = #ones }, ones, #ones)

local total = mod:global("total", "i32")[1]
print(("%d ones add up to %d on %s"):format(#ones, total, gp.device().name))
assert(total == 1000, "wrong total")
