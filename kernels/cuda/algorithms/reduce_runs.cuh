// Reduce by key: the total of each run of equal keys, in one pass.
//
// 1. Each lane folds its stretch of a tile, and starts anew at each head, the first key of a run.
// 2. A decoupled look-back carries the number of heads, and the total of the run still open.
// 3. Each head writes its own key, and the total of the run before it.
#pragma once

#include <gpuprim/grid/look_back.cuh>
#include <gpuprim/tile/marks.cuh>

namespace gpuprim {

template <class Tuning, class Request>
GP_INLINE void reduce_runs(const Request &request, const gp_plan &plan) {
  using Key = ItemOf<decltype(request.keys)>;
  using T = ItemOf<decltype(request.in)>;
  using Op = Restarting<decltype(request.op)>;
  using Total = RunTotal<T, Bits<Tuning::offset_bytes>>;
  constexpr bool packs = sizeof(Key) + sizeof(T) <= GP_LARGEST_PACKED_RUN;
  const i64 length = request.length.get();
  if (length == 0 && blockIdx.x == 0 && threadIdx.x == 0) request.count.set(0);
  for (TileQueue queue(plan.workspace, Stage<Tuning>::tiles(length, plan)); queue.next();) {
    const Stage<Tuning> stage(queue.tile, length, request.aligned, plan);
    const auto keys = stage.template array<Key>();
    const auto totals = stage.template array<T, Key>();
    HeadFinder<Tuning, Key> finder(stage, request.keys);
    stage.start_load(request.keys, keys);
    stage.start_load(request.in, totals);
    stage.await_loads(keys, totals);
    finder.start(stage, keys);

    Marks<Tuning> heads[1];
    Maybe<T> running{};
    stage.template for_stretch<true>(totals, keys, [&](T &item, const Key &key, int k) {
      const T ended = running.value;
      const bool is_head = finder.is_head(key, request.equal);
      heads[0].set_from(k, is_head);
      if (is_head) running = init_of(request);
      running.append(item, request.op);
      item = ended;
    });

    const Op restarting{request.op};
    const int filled = stage.warps_filled();
    LookBack<Tuning, Total, Op> look_back(plan.workspace, queue, restarting, filled);
    const auto before = look_back.before_lane({u32(heads[0].count()), running.value},
                                              stage.lanes_filled(), {}, [&] {
                                                heads[0].rank();
                                                if constexpr (packs) {
                                                  pack(stage, keys, heads);
                                                  pack(stage, totals, heads);
                                                }
                                              });
    // The run that a lane's first head ends began before the lane's stretch.
    if (heads[0].count() > 0 && before.present) {
      T &ended =
          totals.data[packs ? heads[0].before_lane : stage.lane_first() + heads[0].first_marked()];
      ended = heads[0].has(0) ? before.value.open : request.op(before.value.open, ended);
    }
    __syncwarp();

    const i64 first = stage.first > 0 ? look_back.through_warps(warp_index()).heads : 0;
    const auto write = [&](int k, int at) {
      request.keys_out.set(first + k, keys.get(at));
      if (first + k > 0) request.out.set(first + k - 1, totals.get(at));
    };
    if constexpr (packs)
      for_lines(first, heads[0].in_warp, [&](int k) { write(k, k); });
    else
      heads[0].for_own([&](int rank, int k) { write(rank, stage.lane_first() + k); });
    if (queue.is_last() && threadIdx.x == 0) {
      const Total all = look_back.through_warps(filled);
      request.out.set(all.heads - 1, all.open);
      request.count.set(all.heads);
    }
  }
}

} // namespace gpuprim
