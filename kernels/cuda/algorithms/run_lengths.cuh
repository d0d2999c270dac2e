// Run-length encoding, in one pass. A run's length is the distance between two heads, so nothing
// needs adding up.
//
// 1. Each warp lists its heads, the first keys of runs.
// 2. A decoupled look-back carries the number of heads, and where the last one is.
// 3. Each head writes its own key, and the length of the run before it.
#pragma once

#include <gpuprim/grid/look_back.cuh>
#include <gpuprim/tile/picks.cuh>

namespace gpuprim {

struct HeadsSoFar {
  i64 count, last;
};

template <class Tuning, class Request>
GP_INLINE void run_lengths(const Request &request, const gp_plan &plan) {
  const auto join = [](const HeadsSoFar &a, const HeadsSoFar &b) {
    return HeadsSoFar{a.count + b.count, greater(a.last, b.last)};
  };
  const i64 length = request.length.get();
  if (length == 0 && is_first_thread()) request.count.set(0);
  for (TileQueue queue(plan.workspace, Picks<Tuning>::tiles(length, plan)); queue.next();) {
    const Picks<Tuning> picks(queue.tile, length, plan);
    const u32 heads = picks.heads(request.keys, request.equal);
    const int count = picks.in_warp(heads);
    const u16 *const list = picks.list();
    picks.write_offsets(heads, picks.list());

    LookBack<Tuning, HeadsSoFar, decltype(join)> look_back(plan.workspace, queue, join,
                                                           picks.warps);
    const HeadsSoFar mine{count, count ? picks.first + list[count - 1] : 0};
    const HeadsSoFar before = look_back.before_warp(mine, {{}, true}).value;

    picks.copy(request.keys, list, count, request.keys_out, before.count);
    if (lane_index() == 0 && count > 0 && before.count > 0)
      request.out.set(before.count - 1, picks.first + list[0] - before.last);
    for_lines(before.count, count - 1,
              [&](int k) { request.out.set(before.count + k, i64(list[k + 1] - list[k])); });
    if (queue.is_last() && threadIdx.x == 0) {
      const HeadsSoFar all = look_back.through_warps(picks.warps);
      request.out.set(all.count - 1, length - all.last);
      request.count.set(all.count);
    }
  }
}

} // namespace gpuprim
