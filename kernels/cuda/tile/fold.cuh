// One warp totals any stretch of a view, in order. Alignment changes the loads, never the result.
#pragma once

#include <gpuprim/tile/span.cuh>

namespace gpuprim {

// Their headers would add to the time that every reduction takes to compile.
template <class T, bool largest> struct Extreme;
template <class T, class Op> struct FromNone;

template <class T, int width, class Op>
GP_INLINE T fold_vector(const T (&items)[width], const Op &op) {
  T total = items[0];
#pragma unroll
  for (int k = 1; k < width; k++) total = op(total, items[k]);
  return total;
}

// For argmin and argmax of narrow integers, whose positions are neighbours. A key and its index fit
// one word, and the least of words takes far fewer instructions than the best of pairs.
template <class T, int width, bool largest, class Key = decltype(T::first),
          class = typename Only<(sizeof(Key) <= 2 && !is_float<Key>)>::Type>
GP_INLINE T fold_vector(const T (&items)[width], const Extreme<T, largest> &) {
  constexpr int flip = largest ? ~0 : 0;
  int least = highest<int>;
#pragma unroll
  for (int k = 0; k < width; k++) least = lesser(least, (items[k].first ^ flip) * 256 + k);
  return {Key((least >> 8) ^ flip), items[0].second + (least & 255)};
}

template <class T, int width, class Op>
GP_INLINE T fold_vector(const T (&items)[width], const FromNone<T, Op> &from_none) {
  return fold_vector(items, from_none.op); // as every item is a candidate
}

// The row that starts at `at`, less what lies outside `begin` to `end`. Unless such rows
// `are_many`, a plain loop will do, which compiles sooner.
template <class Tuning, bool are_many, class View, class Op>
GP_INLINE ItemOf<View> fold_part_of_row(const View &view, i64 at, i64 begin, i64 end, const Op &op,
                                        bool aligned, bool is_followed) {
  const int count = int(lesser<i64>(end - at, Span<Tuning>::row_items));
  const int from = lane_index() == 0 && at < begin ? int(begin - at) : 0;
  const int mine =
      lesser(count - lane_index() * Tuning::vector_items, +Tuning::vector_items) - from;
  const i64 first = at + lane_index() * Tuning::vector_items + from;
  ItemOf<View> items[Tuning::vector_items] = {};
  if constexpr (!are_many) {
    if (mine > 0) items[0] = view.get(first);
#pragma unroll 1
    for (int k = 1; k < mine; k++) items[0] = op(items[0], view.get(first + k));
  } else if (is_plain_buffer<View> && aligned && is_followed) { // so whole vectors can be read
    if (mine > 0) load_vector(view, first - from, items, Aligned{});
    GP_FOR_VECTOR_ITEMS(k) {
      if (0 < k && k < from + mine) items[0] = k <= from ? items[k] : op(items[0], items[k]);
    }
  } else if (aligned && at >= begin && count == Span<Tuning>::row_items) {
    load_vector(view, first, items, Aligned{});
    items[0] = fold_vector(items, op);
  } else {
    if (mine > 0) load_vector(view, first, items, Spaced<1>{mine - 1});
    GP_FOR_VECTOR_ITEMS(k) {
      if (0 < k && k < mine) items[0] = op(items[0], items[k]);
    }
  }
  return warp_reduce(items[0], op, divide_up(count, +Tuning::vector_items));
}

// As `warp_reduce` of each row, with far fewer shuffles: in each of the first steps, two lanes
// split their rows between them. Lane k gets the total of row k.
template <int distance = 1, int rows, class T, class Op>
GP_INLINE T warp_reduce_rows(const T (&totals)[rows], const Op &op) {
  if constexpr (rows == 1) {
    return warp_reduce<warp_lanes, distance>(totals[0], op);
  } else {
    const bool is_later = lane_index() & distance;
    T halved[divide_up(rows, 2)];
#pragma unroll
    for (int row = 0; row < rows; row += 2) {
      const T &even = totals[row], &odd = totals[lesser(row + 1, rows - 1)];
      const T theirs = shuffle_xor(choose(is_later, even, odd), distance);
      halved[row / 2] = op(choose(is_later, theirs, even), choose(is_later, odd, theirs));
    }
    return warp_reduce_rows<2 * distance>(halved, op);
  }
}

// Calls `append` with the total of each of `rows` whole rows.
template <class Tuning, int rows, class View, class Op, class Layout, class Append>
GP_INLINE void fold_rows(const View &view, i64 at, const Op &op, Layout layout, Append append) {
  // Items that a view has widened would not all fit the registers.
  constexpr bool folds_early = sizeof(ItemOf<View>) * Tuning::items_per_thread >= 256;
  ItemOf<View> items[rows][Tuning::vector_items], totals[rows];
#pragma unroll
  for (int row = 0; row < rows; row++) {
    load_vector(view, at + lane_index() * Tuning::vector_items + row * Span<Tuning>::row_items,
                items[row], layout);
    if constexpr (folds_early) totals[row] = fold_vector(items[row], op);
  }
#pragma unroll
  for (int row = 0; row < rows; row++)
    if constexpr (!folds_early) totals[row] = fold_vector(items[row], op);
  const ItemOf<View> of_row = warp_reduce_rows(totals, op);
#pragma unroll 1
  for (int row = 0; row < rows; row++) append(rows > 1 ? shuffle(of_row, row) : of_row);
}

// Large structs take many shuffles, but fill whole sectors. So each lane folds a stretch alone.
template <class T, class Op>
GP_INLINE T fold_stretches(const Buffer<T> &items, i64 begin, i64 end, const Op &op) {
  constexpr int longest = 16;
  Maybe<T> total{};
#pragma unroll 1
  for (; begin < end; begin += longest * warp_lanes) {
    const int count = int(lesser<i64>(end - begin, longest * warp_lanes));
    const int each = divide_up(count, warp_lanes), first = lane_index() * each;
    T own = items.get(begin + lesser(first, count - 1));
#pragma unroll 1
    for (int k = first + 1; k < lesser(first + each, count); k++)
      own = op(own, items.get(begin + k));
    own = warp_reduce(own, op, divide_up(count, each));
    if (lane_index() == 0) total.append(own, op);
  }
  return total.value;
}

template <class Tuning, bool is_often_short, class View, class Op>
GP_INLINE ItemOf<View> fold_by_rows(const View &view, i64 begin, i64 end, const Op &op,
                                    bool aligned, bool is_followed) {
  using T = ItemOf<View>;
  constexpr int row_items = Span<Tuning>::row_items, rows = Tuning::vectors_per_thread;
  // Unaligned rows take more registers, so half as many load at once, unless items are narrow.
  constexpr bool is_narrow = Tuning::items_per_thread >= 64;
  constexpr int unaligned_rows = is_narrow ? rows : divide_up(rows, 2);
  is_followed &= sizeof(T) <= 8; // wider items gain little by it, and have no register to spare
  Maybe<T> total{};
  const auto append = [&](const T &later) {
    if (lane_index() == 0) total.append(later, op);
  };
  for (i64 at = begin & -Tuning::vector_items; at < end;) {
    const i64 whole = rows > 1 && at >= begin ? end - at : 0;
    if (aligned && whole >= rows * row_items) {
      fold_rows<Tuning, rows>(view, at, op, Aligned{}, append);
      at += rows * row_items;
    } else if (whole >= unaligned_rows * row_items + (is_followed ? 0 : 16)) {
      fold_rows<Tuning, unaligned_rows>(view, at, op, Unaligned{}, append);
      at += unaligned_rows * row_items;
    } else {
      constexpr bool are_many = is_often_short || is_narrow || rows == 1;
      append(fold_part_of_row<Tuning, are_many>(view, at, begin, end, op, aligned, is_followed));
      at += row_items;
    }
  }
  return total.value;
}

// Lane 0 gets the total of the items from `begin` up to `end`; there is at least one. If 16 more
// items of the view follow them, it `is_followed`.
template <class Tuning, bool is_often_short = false, class View, class Op>
GP_INLINE ItemOf<View> warp_fold(const View &view, i64 begin, i64 end, const Op &op, bool aligned,
                                 bool is_followed) {
  if constexpr (is_plain_buffer<View> && sizeof(ItemOf<View>) > 64)
    return fold_stretches(view, begin, end, op);
  else
    return fold_by_rows<Tuning, is_often_short>(view, begin, end, op, aligned, is_followed);
}

} // namespace gpuprim
