// Single-pass compactions: the items that are kept, and the totals of runs of equal keys.
#pragma once

#include <gpuprim/scan.cuh>

namespace gpuprim {

// Where a warp lines up what it keeps, so that it can write whole cache lines.
template <class Tuning, class T> GP_INLINE T *staging_area() {
  static_assert(sizeof(T) * Span<Tuning>::tile_items <= Tuning::shared_bytes);
  return &ptx::dynamic_shared<T>() + warp_index() * Span<Tuning>::capacity;
}

// Calls `visit(k)` for each k below `count`, with `first + k` aligned across the warp.
template <class Visit> GP_INLINE void for_output(i64 first, int count, Visit visit) {
#pragma unroll 2
  for (int k = lane_index() - int(first & (warp_lanes - 1)); k < count; k += warp_lanes)
    if (k >= 0) visit(k);
}

template <class Tuning, class Request>
GP_INLINE void compact(const Request &request, const gp_plan &plan) {
  using T = ItemOf<decltype(request.in)>;
  constexpr int parts = Request::parts;
  const i64 length = request.length.get();
  const i64 tiles = greater<i64>(Span<Tuning>::tiles(length), 1); // even no items have a count
  for (TileQueue queue(plan.workspace, tiles); queue.next();) {
    const Span<Tuning> span(queue.tile, length, request.aligned);
    T items[Tuning::rows][Tuning::run];
    Marks<Tuning> kept[parts];
    if constexpr (Request::predicates == 0) {
      kept[0] = span.load_heads(request.in, items, request.equal);
    } else {
      span.load(request.in, items);
      GP_FOR_ROWS(row) GP_FOR_RUN(k) {
        const int chosen = span.has(row, k) ? part_of(request, items[row][k], span.index(row, k)) : parts;
#pragma unroll
        for (int part = 0; part < parts; part++) kept[part].set(row, k, chosen == part);
      }
    }

    Counts<parts> counts;
#pragma unroll
    for (int part = 0; part < parts; part++) counts.of[part] = kept[part].warp_count();
    const AddCounts add;
    Chain<Tuning, Counts<parts>, AddCounts> chain(plan.workspace, queue, add, span.warps);
    chain.offer(counts);

    T *stage = staging_area<Tuning, T>();
#pragma unroll
    for (int part = 0; part < parts; part++) {
      kept[part].for_ranks([&](int row, int k, bool marked, int rank) {
        if (marked) stage[rank] = items[row][k];
      });
      stage += counts.of[part];
    }

    const Counts<parts> before = chain.resolve({{}, true}).value;
    stage = staging_area<Tuning, T>();
    for_parts(request, [&](int part, const auto &out, const Counter &count) {
      const i64 first = before.of[part];
      for_output(first, int(counts.of[part]), [&](int k) { out.set(first + k, stage[k]); });
      stage += counts.of[part];
      if (queue.is_last() && threadIdx.x == 0) count.set(chain.through_tile().of[part]);
    });
  }
}

// Each head writes its key, and the total of the run that it ends.
template <class Tuning, class Request>
GP_INLINE void reduce_runs(const Request &request, const gp_plan &plan) {
  using Key = ItemOf<decltype(request.keys)>;
  using T = ItemOf<decltype(request.in)>;
  using Op = Restarting<decltype(request.op)>;
  const i64 length = request.length.get();
  if (length == 0 && blockIdx.x == 0 && threadIdx.x == 0) request.count.set(0);
  for (TileQueue queue(plan.workspace, Span<Tuning>::tiles(length)); queue.next();) {
    const Span<Tuning> span(queue.tile, length, request.aligned);
    Key keys[Tuning::rows][Tuning::run];
    T totals[Tuning::rows][Tuning::run];
    span.load(request.in, totals);
    const Marks<Tuning> heads = span.load_heads(request.keys, keys, request.equal);
    seed_heads(totals, heads, init_of(request), request.op);

    Marks<Tuning> open;
    const int count = heads.warp_count();
    const Op restarting{request.op};
    Chain<Tuning, RunTotal<T, i64>, Op> chain(plan.workspace, queue, restarting, span.filled);
    chain.offer({count, span.template scan<true>(totals, request.op, heads, open)});

    span.shift(totals, T{});
    auto *stage = staging_area<Tuning, Pair<Key, T>>();
    heads.for_ranks([&](int row, int k, bool marked, int rank) {
      if (marked) stage[rank] = {keys[row][k], totals[row][k]};
    });

    const auto before = chain.resolve({});
    // The run that the warp's first head ends may have begun in an earlier warp.
    if (lane_index() == 0 && count > 0 && before.present)
      stage[0].second =
          heads.get(0, 0) ? before.value.open : request.op(before.value.open, stage[0].second);
    __syncwarp();
    const i64 first = before.present ? before.value.heads : 0;
    for_output(first, count, [&](int k) {
      const Pair<Key, T> entry = stage[k];
      request.keys_out.set(first + k, entry.first);
      if (first + k > 0) request.out.set(first + k - 1, entry.second);
    });
    if (queue.is_last() && threadIdx.x == 0) {
      const RunTotal<T, i64> all = chain.through_tile();
      request.out.set(all.heads - 1, all.open);
      request.count.set(all.heads);
    }
  }
}

} // namespace gpuprim
