// The first item that passes, in one launch. Warps take their shares of tiles in rising order, and
// stop once any has found an item before their next share.
#pragma once

#include <gpuprim/common/find.hpp>
#include <gpuprim/grid/tickets.cuh>
#include <gpuprim/tile/span.cuh>

namespace gpuprim {

template <class Tuning, class Request>
GP_INLINE void find(const Request &request, const gp_plan &plan) {
  u64 *const best = plan.workspace->counts; // inverted, so that the cleared word means none
  const i64 length = request.length.get();
  u64 seen = 0;
#pragma unroll 1
  for (i64 tile = blockIdx.x; tile < Span<Tuning>::tiles(length); tile += gridDim.x) {
    const Span<Tuning> span(tile, length, false);
    if (span.count <= 0 || __any_sync(all_lanes, ~seen < u64(span.first))) break;
    const i64 first = span.first + lane_index();
    const Striped layout = span.striped();
    ItemOf<decltype(request.in)> items[Tuning::items_per_thread];
    load_vector(request.in, first, items, layout);
    seen = ptx::load<ptx::relaxed>(best);
    u32 passing = 0;
    GP_FOR_ITEMS(row) passing |= u32(request.passes(items[row], first + layout.offset(row))) << row;
    if (!__any_sync(all_lanes, passing)) continue;
    const int own = passing ? lane_index() + layout.offset(trailing_zeros(passing)) : span.capacity;
    const u64 found = ~u64(span.first + warp_reduce(own, lesser<int>));
    if (lane_index() == 0 && found > ptx::load<ptx::relaxed>(best)) atomicMax(best, found);
    break;
  }
  if (!is_last_block(plan.workspace) || threadIdx.x > 0) return;
  answer_find(request, ~atomicExch(best, 0ULL), plan.reduce.answer);
}

} // namespace gpuprim
