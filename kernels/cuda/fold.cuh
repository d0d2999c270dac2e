// One warp totals any stretch of a view, in order. Alignment changes the loads, never the result.
#pragma once

#include <gpuprim/tile.cuh>

namespace gpuprim {

template <class T, int run, class Op> GP_INLINE T fold_run(const T (&items)[run], const Op &op) {
  T total = items[0];
#pragma unroll
  for (int k = 1; k < run; k++) total = op(total, items[k]);
  return total;
}

// The row that starts at `at`, less what lies outside `begin` to `end`.
template <class Tuning, class View, class Op>
GP_INLINE ItemOf<View> fold_row(const View &view, i64 at, i64 begin, i64 end, const Op &op,
                                bool aligned) {
  const int count = int(lesser<i64>(end - at, Span<Tuning>::row_items));
  const int from = lane_index() == 0 && at < begin ? int(begin - at) : 0;
  const int to = count - lane_index() * Tuning::run;
  const i64 mine = at + lane_index() * Tuning::run;
  ItemOf<View> total{};
  if (aligned && from == 0 && to >= Tuning::run) {
    ItemOf<View> items[Tuning::run];
    read_run(view, mine, items);
    total = fold_run(items, op);
  } else if (from < to) {
    total = view.get(mine + from);
#pragma unroll 1
    for (int k = from + 1; k < lesser(to, +Tuning::run); k++) total = op(total, view.get(mine + k));
  }
  return warp_reduce(total, op, divide_up(count, +Tuning::run));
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
  for (i64 at = begin & -Tuning::run; at < end;) {
    if (Tuning::rows > 1 && aligned && at >= begin && at + capacity <= end) {
      T items[Tuning::rows][Tuning::run];
      GP_FOR_ROWS(row)
      read_run(view, at + lane_index() * Tuning::run + row * row_items, items[row]);
      GP_FOR_ROWS(row) append(warp_reduce(fold_run(items[row], op), op));
      at += capacity;
    } else {
      append(fold_row<Tuning>(view, at, begin, end, op, aligned));
      at += row_items;
    }
  }
  return total.value;
}

} // namespace gpuprim
