// From the totals of a block's warps to the block's own. Only the first `filled` warps have one.
#pragma once

#include <gpuprim/tile/lanes.cuh>

namespace gpuprim {

// Puts the warp's total, which `lane` has, in shared memory. A barrier.
template <class T> GP_INLINE void post_warp_total(T *totals, const T &total, int lane = 0) {
  if (lane_index() == lane) totals[warp_index()] = total;
  __syncthreads();
}

// Lane 0 gets the total of all.
template <int warps, class T, class Op>
GP_INLINE T reduce_warp_totals(const T *totals, const Op &op, int filled) {
  return warp_reduce<warps>(totals[lane_index() % warps], op, filled);
}

// Lane k gets the total through warp k.
template <int warps, class T, class Op>
GP_INLINE T scan_warp_totals(const T *totals, const Op &op, int filled) {
  return warp_scan<warps>(totals[lane_index() % warps], op,
                          lane_index() < filled ? lane_index() : 0);
}

// All threads get the total of all. A barrier.
template <int threads, class T, class Op> GP_INLINE T block_total(const T &value, const Op &op) {
  constexpr int warps = threads / warp_lanes;
  __shared__ T totals[warps];
  __syncthreads();
  post_warp_total(totals, warp_reduce(value, op));
  return shuffle(reduce_warp_totals<warps>(totals, op, warps), 0);
}

// The sum of `count` over the threads before this one, for the first `threads` threads. A barrier.
template <int threads, class Team = WholeBlock, class Count>
GP_INLINE Count block_exclusive_sum(Count count) {
  __shared__ Count warp_totals[threads / warp_lanes];
  const Count through = warp_scan(count, Plus{});
  if (threads > warp_lanes && Team::rank() < threads && lane_index() == warp_lanes - 1)
    warp_totals[Team::warp()] = through;
  Team::sync();
  Count before = through - count;
#pragma unroll
  for (int warp = 0; warp < threads / warp_lanes - 1; warp++)
    if (warp < Team::warp()) before += warp_totals[warp];
  return before;
}

} // namespace gpuprim
