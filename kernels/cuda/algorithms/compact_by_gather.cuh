// Stream compaction of items that are wide, or that only a part of decides about.
//
// 1. Each lane judges its items, and loads no more of them than that takes.
// 2. A decoupled look-back over the counts tells each warp where its items go. Meanwhile the warp
//    lists their offsets in shared memory.
// 3. The warp reads the items that it keeps, and no others, and writes them as whole cache lines.
#pragma once

#include <gpuprim/common/runs.hpp>
#include <gpuprim/grid/look_back.cuh>
#include <gpuprim/tile/picks.cuh>

namespace gpuprim {

template <class Tuning, class Request>
GP_INLINE void compact_by_gather(const Request &request, const gp_plan &plan) {
  constexpr int parts = Request::parts;
  const i64 length = request.length.get();
  const i64 tiles =
      greater<i64>(Picks<Tuning>::tiles(length, plan), 1); // even no items have a count
  for (TileQueue queue(plan.workspace, tiles); queue.next();) {
    const Picks<Tuning> picks(queue.tile, length, plan);
    u32 kept[parts] = {};
    if constexpr (Request::predicates == 0)
      kept[0] = picks.heads(request.in, request.equal);
    else
      picks.for_items(request.in, [&](const auto &item, u32 bit, i64 i) {
        const int chosen = part_of(request, item, i);
#pragma unroll
        for (int part = 0; part < parts; part++) kept[part] |= chosen == part ? bit : 0;
      });

    Counts<parts> counts;
    u16 *lists[parts + 1] = {picks.list()};
#pragma unroll
    for (int part = 0; part < parts; part++) {
      counts.of[part] = picks.in_warp(kept[part]);
      lists[part + 1] = lists[part] + counts.of[part];
    }
    const auto list = [&] {
#pragma unroll
      for (int part = 0; part < parts; part++) picks.write_offsets(kept[part], lists[part]);
    };
    const AddCounts add;
    LookBack<Tuning, Counts<parts>, AddCounts> look_back(plan.workspace, queue, add, picks.warps);
    const Counts<parts> before = look_back.before_warp(counts, {{}, true}, list).value;

    for_parts(request, [&](int part, const auto &out, const Counter &count) {
      picks.copy(request.in, lists[part], int(counts.of[part]), out, before.of[part]);
      if (queue.is_last() && threadIdx.x == 0)
        count.set(look_back.through_warps(picks.warps).of[part]);
    });
  }
}

} // namespace gpuprim
