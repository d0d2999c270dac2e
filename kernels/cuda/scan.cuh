// The single-pass scan. In a segmented one, `heads` marks where the total starts anew.
#pragma once

#include <gpuprim/chain.cuh>
#include <gpuprim/common/runs.hpp>
#include <gpuprim/span.cuh>

namespace gpuprim {

// Puts `init` to the left of each head.
template <class Tuning, class T, class Op>
GP_INLINE void seed_heads(T (&items)[Tuning::rows][Tuning::run], Marks<Tuning> heads,
                          const Maybe<T> &init, const Op &op) {
  if (!init.present) return;
  GP_FOR_ROWS(row) GP_FOR_RUN(k) {
    if (heads.get(row, k)) items[row][k] = op(init.value, items[row][k]);
  }
}

template <class Tuning, class Request>
GP_INLINE void scan(const Request &request, const gp_plan &plan) {
  using T = ItemOf<decltype(request.in)>;
  using Op = decltype(request.op);
  const i64 length = request.length.get();
  for (TileQueue queue(plan.workspace, Span<Tuning>::tiles(length)); queue.next();) {
    const Span<Tuning> span(queue.tile, length, request.aligned);
    T items[Tuning::rows][Tuning::run];
    span.load(request.in, items);

    Marks<Tuning> heads, open;
    Maybe<T> before;
    if constexpr (Request::segmented) {
      bool flags[Tuning::rows][Tuning::run];
      span.load(request.heads, flags);
      GP_FOR_ROWS(row) GP_FOR_RUN(k) heads.set(row, k, flags[row][k]);
      seed_heads(items, heads, init_of(request), request.op);
      const Restarting<Op> restarting{request.op};
      Chain<Tuning, RunTotal<T, bool>, Restarting<Op>> chain(plan.workspace, queue, restarting, span.filled);
      const T total = span.template scan<true>(items, request.op, heads, open);
      chain.offer({__any_sync(all_lanes, heads.bits != 0) != 0, total});
      const auto earlier = chain.resolve({});
      before = {earlier.value.open, earlier.present};
    } else {
      Chain<Tuning, T, Op> chain(plan.workspace, queue, request.op, span.filled);
      chain.offer(span.template scan<false>(items, request.op, heads, open));
      before = chain.resolve(init_of(request));
    }

    GP_FOR_ROWS(row) GP_FOR_RUN(k) {
      if (before.present && span.has(row, k) && open.get(row, k))
        items[row][k] = request.op(before.value, items[row][k]);
    }
    if constexpr (Request::exclusive) {
      span.shift(items, before.value);
      GP_FOR_ROWS(row) GP_FOR_RUN(k) {
        if (heads.get(row, k)) items[row][k] = request.init.get();
      }
    }
    span.store(request.out, items);
  }
}

} // namespace gpuprim
