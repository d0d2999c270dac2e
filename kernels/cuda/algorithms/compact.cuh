// Stream compaction, in one pass: select, partition and unique.
//
// 1. Each lane marks the items of its stretch that go to each part.
// 2. A decoupled look-back over the counts tells each warp where its items go. Meanwhile the warp
//    packs them in shared memory.
// 3. The warp writes them, in whole cache lines.
#pragma once

#include <gpuprim/grid/look_back.cuh>
#include <gpuprim/tile/marks.cuh>

namespace gpuprim {

template <class Tuning, class Request>
GP_INLINE void compact(const Request &request, const gp_plan &plan) {
  using T = ItemOf<decltype(request.in)>;
  constexpr int parts = Request::parts;
  const i64 length = request.length.get();
  const i64 tiles =
      greater<i64>(Stage<Tuning>::tiles(length, plan), 1); // even no items have a count
  for (TileQueue queue(plan.workspace, tiles); queue.next();) {
    const Stage<Tuning> stage(queue.tile, length, request.aligned, plan);
    auto items = stage.template array<T>();
    Marks<Tuning> kept[parts];
    if constexpr (Request::predicates == 0) {
      HeadFinder<Tuning, T> finder(stage, request.in);
      stage.load_widely(request.in, items);
      finder.start(stage, items);
      mark<1>(stage, items, kept,
              [&](const T &item, int) { return finder.is_head(item, request.equal) ? 0 : 1; });
    } else {
      stage.load_widely(request.in, items);
      mark<Request::predicates>(stage, items, kept, [&](const T &item, int k) {
        return part_of(request, item, stage.first + stage.lane_first() + k);
      });
    }

    Counts<parts> counts;
#pragma unroll
    for (int part = 0; part < parts; part++) {
      kept[part].rank();
      counts.of[part] = kept[part].in_warp;
    }
    const AddCounts add;
    LookBack<Tuning, Counts<parts>, AddCounts> look_back(plan.workspace, queue, add, stage.warps);
    const auto meanwhile = [&] {
      stage.prefetch_ahead(request.in, queue.tile, length);
      pack(stage, items, kept);
    };
    const Counts<parts> before = look_back.before_warp(counts, {{}, true}, meanwhile).value;

    for_parts(request, [&](int part, const auto &out, const Counter &count) {
      for_lines(before.of[part], kept[part].in_warp,
                [&](int k) { out.set(before.of[part] + k, items.get(k)); });
      items.data += kept[part].in_warp;
      if (queue.is_last() && threadIdx.x == 0)
        count.set(look_back.through_warps(stage.warps).of[part]);
    });
  }
}

} // namespace gpuprim
