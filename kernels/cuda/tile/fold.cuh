// One warp totals any stretch of a view, in order. Alignment changes the loads, never the result.
#pragma once

#include <gpuprim/tile/span.cuh>

namespace gpuprim {

template <class T, int width, class Op>
GP_INLINE T fold_vector(const T (&items)[width], const Op &op) {
  T total = items[0];
#pragma unroll
  for (int k = 1; k < width; k++) total = op(total, items[k]);
  return total;
}

// The row that starts at `at`, less what lies outside `begin` to `end`.
template <class Tuning, class View, class Op>
GP_INLINE ItemOf<View> fold_row(const View &view, i64 at, i64 begin, i64 end, const Op &op,
                                bool aligned) {
  const int count = int(lesser<i64>(end - at, Span<Tuning>::row_items));
  const int from = lane_index() == 0 && at < begin ? int(begin - at) : 0;
  const int to = count - lane_index() * Tuning::vector_items;
  const i64 mine = at + lane_index() * Tuning::vector_items;
  ItemOf<View> total{};
  if (aligned && from == 0 && to >= Tuning::vector_items) {
    ItemOf<View> items[Tuning::vector_items];
    load_vector(view, mine, items);
    total = fold_vector(items, op);
  } else if (from < to) {
    total = view.get(mine + from);
#pragma unroll 1
    for (int k = from + 1; k < lesser(to, +Tuning::vector_items); k++)
      total = op(total, view.get(mine + k));
  }
  return warp_reduce(total, op, divide_up(count, +Tuning::vector_items));
}

// Lane 0 gets the total of the items from `begin` up to `end`; there is at least one.
template <class Tuning, class View, class Op>
GP_INLINE ItemOf<View> warp_fold(const View &view, i64 begin, i64 end, const Op &op, bool aligned) {
  using T = ItemOf<View>;
  constexpr int row_items = Span<Tuning>::row_items, capacity = Span<Tuning>::capacity;
  Maybe<T> total{};
  const auto append = [&](const T &later) {
    if (lane_index() == 0) total.append(later, op);
  };
  for (i64 at = begin & -Tuning::vector_items; at < end;) {
    if (Tuning::vectors_per_thread > 1 && aligned && at >= begin && at + capacity <= end) {
      T items[Tuning::vectors_per_thread][Tuning::vector_items];
      GP_FOR_VECTORS(row)
      load_vector(view, at + lane_index() * Tuning::vector_items + row * row_items, items[row]);
      GP_FOR_VECTORS(row) append(warp_reduce(fold_vector(items[row], op), op));
      at += capacity;
    } else {
      append(fold_row<Tuning>(view, at, begin, end, op, aligned));
      at += row_items;
    }
  }
  return total.value;
}

} // namespace gpuprim
