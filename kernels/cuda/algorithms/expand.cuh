// Repeating each offset as often as its count: a load-balancing search.
//
// 1. A warp takes an equal piece of the path (common/expansion.hpp), and finds its first group.
// 2. It scans a group's counts into shared memory.
// 3. Each lane searches those for the owners of its items, which are written as whole cache lines.
//
// The usual search scans all counts beforehand. Here only the groups' totals are, which saves
// writing and reading a word for each count, and lets a group of zeros be passed over.
#pragma once

#include <gpuprim/common/expansion.hpp>
#include <gpuprim/plan.h>
#include <gpuprim/tile/span.cuh>

namespace gpuprim {

// Fills `firsts` with where the items of each of a group's counts begin.
template <class Request>
GP_INLINE void scan_group(const Request &request, i64 first, i64 length, i64 *firsts) {
  constexpr int each = GP_EXPAND_GROUP / warp_lanes;
  const int mine = lane_index() * each;
  const Spaced<1> layout{int(lesser<i64>(length - first, GP_EXPAND_GROUP)) - 1 - mine};
  i64 counts[each], total = 0;
  load_vector(request.counts, first + mine, counts, layout);
#pragma unroll
  for (int k = 0; k < each; k++) total += counts[k] = layout.has(k) ? counts[k] : 0;
  i64 before = warp_scan(total, Plus{}) - total;
  __syncwarp();
#pragma unroll
  for (int k = 0; k < each; k++) {
    firsts[mine + k + (mine + k) / 16] = before;
    before += counts[k];
  }
  __syncwarp();
}

template <class Tuning, class Request>
GP_INLINE void expand(const Request &request, const gp_plan &) {
  // A gap after every 16 keeps lanes on different banks.
  __shared__ i64 all_firsts[Span<Tuning>::warps][GP_EXPAND_GROUP + GP_EXPAND_GROUP / 16];
  i64 *const firsts = all_firsts[warp_index()];
  const auto first_of = [&](u32 owner) { return firsts[owner + owner / 16]; };
  const ExpansionPath<Request> path(request);
  const auto write_group = [&](i64 group, i64 begin, i64 end) {
    scan_group(request, group * GP_EXPAND_GROUP, path.length, firsts);
    const i64 first = path.first_item(group);
#pragma unroll 1
    for (i64 at = begin + lane_index(); at < end; at += Tuning::items_per_thread * warp_lanes) {
      u32 owners[Tuning::items_per_thread] = {};
#pragma unroll
      for (u32 step = GP_EXPAND_GROUP / 2; step > 0; step /= 2) GP_FOR_ITEMS(row) {
          if (first_of(owners[row] + step) <= at + row * warp_lanes) owners[row] += step;
        }
      GP_FOR_ITEMS(row) {
        const i64 k = at + row * warp_lanes, owner = group * GP_EXPAND_GROUP + owners[row];
        if (k < end && owner < path.length) path.write(first + k, owner, k - first_of(owners[row]));
      }
    }
  };
  path.for_groups(blockIdx.x * Span<Tuning>::warps + warp_index(), gridDim.x * Span<Tuning>::warps,
                  WarpSearch{}, write_group);
}

} // namespace gpuprim
