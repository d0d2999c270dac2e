// The single-pass scan, by decoupled look-back (grid/look_back.cuh).
//
// 1. A warp loads its share of a tile into shared memory, and each lane totals a stretch of it.
// 2. The look-back gives each lane the total of all before its stretch.
// 3. The lane scans its stretch from there, and the warp stores its share.
//
// In a segmented scan, `heads` marks the items at which the total starts anew.
#pragma once

#include <gpuprim/grid/look_back.cuh>
#include <gpuprim/tile/stage.cuh>

namespace gpuprim {

// The total of the lane's stretch since its last head, with `init` to the left of a head.
template <class Tuning, class T, class Heads, class Op>
GP_INLINE RunTotal<T, bool> fold_stretch(const Stage<Tuning> &stage, Buffer<T> items,
                                         const Heads &heads, const Maybe<T> &init, const Op &op) {
  Maybe<T> total{};
  bool headed = false;
  stage.template for_stretch<false>(items, heads, [&](const T &item, bool is_head, int) {
    if (is_head) total = init;
    headed |= is_head;
    total.append(item, op);
  });
  return {headed, total.value};
}

template <class Tuning, class Request>
GP_INLINE void scan(const Request &request, const gp_plan &plan) {
  using T = ItemOf<decltype(request.in)>;
  using Op = decltype(request.op);
  const i64 length = request.length.get();
  const Maybe<T> init = init_of(request);
  for (TileQueue queue(plan.workspace, Stage<Tuning>::tiles(length)); queue.next();) {
    const Stage<Tuning> stage(queue.tile, length, request.aligned);
    const auto items = stage.template array<T>();
    Either<Request::segmented, Buffer<bool>, AllFalse> heads;
    Maybe<T> running;
    if constexpr (Request::segmented) {
      heads = stage.template array<bool, T>();
      if constexpr (Request::heads_mark) {
        request.heads.mark(stage.first, stage.count, heads.data, lane_index(), warp_lanes,
                           [] { __syncwarp(); });
        stage.load(request.in, items);
      } else {
        stage.load(request.in, items, request.heads, heads);
      }
      const Restarting<Op> restarting{request.op};
      LookBack<Tuning, RunTotal<T, bool>, Restarting<Op>> look_back(plan.workspace, queue,
                                                                    restarting, stage.filled);
      const auto before = look_back.before_lane(fold_stretch(stage, items, heads, init, request.op),
                                                stage.lanes_filled(), {});
      running = {before.value.open, true};
    } else {
      stage.load(request.in, items);
      LookBack<Tuning, T, Op> look_back(plan.workspace, queue, request.op, stage.filled);
      running = look_back.before_lane(fold_stretch(stage, items, heads, init, request.op).open,
                                      stage.lanes_filled(), init);
    }

    stage.template for_stretch<true>(items, heads, [&](T &item, bool is_head, int) {
      if (is_head) running = init;
      const T before = running.value;
      running.append(item, request.op);
      item = Request::exclusive ? before : running.value;
    });
    stage.store(items, request.out);
  }
}

} // namespace gpuprim
