// The single-pass scan, by decoupled look-back (grid/look_back.cuh).
//
// 1. A warp loads its share of a tile into shared memory, and each lane totals a stretch of it.
// 2. The look-back gives each lane the total of all before its stretch.
// 3. The lane scans its stretch from there, and the warp stores its share.
//
// A scan by key or of segments starts anew at each head. A warp finds its heads while its items are
// on their way.
#pragma once

#include <gpuprim/grid/look_back.cuh>
#include <gpuprim/grid/offsets.cuh>
#include <gpuprim/tile/segment_heads.cuh>

namespace gpuprim {

// The total of the lane's stretch since its last head, with `init` to the left of a head.
template <class Tuning, class T, class Heads, class Op>
GP_INLINE RunTotal<T, bool> fold_stretch(const Stage<Tuning> &stage, Buffer<T> items,
                                         const Heads &heads, const Maybe<T> &init, const Op &op) {
  Maybe<T> total{};
  bool headed = false;
  stage.template for_stretch<false>(items, heads, [&](const T &item, bool is_head, int) {
    if constexpr (!is_same<Heads, AllFalse>) {
      if (is_head) total = init;
      headed |= is_head;
    }
    total.append(item, op);
  });
  return {headed, total.value};
}

// Items outside all segments are copied as they were.
template <class Request, class Tuning, class T>
GP_INLINE void store_within(const Request &request, const Stage<Tuning> &stage, Buffer<T> items,
                            const Extent &extent) {
  __syncwarp();
#pragma unroll 1
  for (int at = lane_index(); at < stage.count; at += warp_lanes) {
    const i64 i = stage.first + at;
    if (covers(extent, i))
      request.out.set(i, items.get(at));
    else
      request.original_out.set(i, request.original.get(i));
  }
}

template <class Tuning, class Request>
GP_INLINE void scan(const Request &request, const gp_plan &plan) {
  using T = ItemOf<decltype(request.in)>;
  using Op = decltype(request.op);
  const i64 length = request.length.get_once();
  const Maybe<T> init = init_of(request);
  [[maybe_unused]] Extent extent{};
  TileQueue queue(plan.workspace, Stage<Tuning>::tiles(length, plan));
  if constexpr (Request::has_segments) {
    extent = request.segments.extent();
    // In place, bad offsets must not cost the input.
    if (!check_offsets(request.segments, plan.workspace, request.in_place)) return queue.drain();
  }
  while (queue.next()) {
    const Stage<Tuning> stage(queue.tile, length, request.aligned, plan);
    const auto items = stage.template array<T>();
    Either<Request::segmented, Buffer<bool>, AllFalse> heads;
    Maybe<T> running;
    if constexpr (Request::segmented) {
      heads = stage.template array<bool, T>();
      stage.start_load(request.in, items);
      if constexpr (Request::has_segments)
        mark_heads(stage, request.segments, extent, heads.data);
      else
        stage.start_load(request.heads, heads);
      stage.await_loads(items);
      const Restarting<Op> restarting{request.op};
      LookBack<Tuning, RunTotal<T, bool>, Restarting<Op>> look_back(
          plan.workspace, queue, restarting, stage.warps_filled());
      const auto before = look_back.before_lane(fold_stretch(stage, items, heads, init, request.op),
                                                stage.lanes_filled(), {});
      running = {before.value.open, true};
    } else {
      stage.load(request.in, items);
      LookBack<Tuning, T, Op> look_back(plan.workspace, queue, request.op, stage.warps_filled());
      running = look_back.before_lane(
          fold_stretch(stage, items, heads, init, request.op).open, stage.lanes_filled(), init,
          [&] { stage.prefetch_ahead(request.in, queue.tile, length); });
    }

    stage.template for_stretch<true>(items, heads, [&](T &item, bool is_head, int) {
      if constexpr (Request::segmented)
        if (is_head) running = init;
      const T before = running.value;
      running.append(item, request.op);
      item = Request::exclusive ? before : running.value;
    });
    if constexpr (Request::has_segments) {
      if (!covers(extent, stage.first, stage.first + stage.count)) {
        store_within(request, stage, items, extent);
        continue;
      }
    }
    stage.store(items, request.out);
  }
}

} // namespace gpuprim
