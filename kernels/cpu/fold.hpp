// One thread totals any stretch of a view, in order.
#pragma once

#include <gpuprim/common/operators.hpp>
#include <gpuprim/cpu/tasks.hpp>

namespace gpuprim {

template <class View, class Op>
ItemOf<View> fold_in_line(const View &view, i64 begin, i64 end, const Op &op) {
  ItemOf<View> total = view.get(begin);
  for (i64 i = begin + 1; i < end; i++) total = op(total, view.get(i));
  return total;
}

// There is at least one item. Halving keeps the error of a float sum small.
template <class View, class Op>
ItemOf<View> fold(const View &view, i64 begin, i64 end, const Op &op) {
  using T = ItemOf<View>;
  constexpr i64 leaf = is_integer<T> ? GP_CPU_CHUNK : 2048;
  if (end - begin > leaf) {
    const i64 middle = begin + (end - begin) / 2;
    const T earlier = fold(view, begin, middle, op);
    return op(earlier, fold(view, middle, end, op));
  }
  // The compiler vectorises integers itself. It may not reorder floats, so four quarters go side
  // by side instead.
  const i64 quarter = (end - begin) / 4;
  if (!is_float<T> || quarter < 4) return fold_in_line(view, begin, end, op);
  T totals[4];
  for (int k = 0; k < 4; k++) totals[k] = view.get(begin + k * quarter);
  for (i64 i = begin + 1; i < begin + quarter; i++)
    for (int k = 0; k < 4; k++) totals[k] = op(totals[k], view.get(i + k * quarter));
  for (i64 i = begin + 4 * quarter; i < end; i++) totals[3] = op(totals[3], view.get(i));
  return op(op(totals[0], totals[1]), op(totals[2], totals[3]));
}

// For argmin and argmax. The least of some integers vectorises, where a fold of pairs would not; so
// this finds the group with the best item first, and then the item.
template <class View, class T, bool largest>
T fold(const View &view, i64 begin, i64 end, const Extreme<T, largest> &) {
  constexpr i64 group = 256;
  using Rank = OrderedBits<decltype(T::first)>;
  const auto rank_at = [&](i64 i) {
    const auto key = view.get(i).first;
    return is_nan(key) ? 0 : largest ? Rank(~ordered_bits(key)) : ordered_bits(key);
  };
  Rank best = ~Rank(0);
  i64 at = begin;
  for (i64 first = begin; first < end; first += group) {
    Rank least = ~Rank(0);
    for (i64 i = first; i < lesser(first + group, end); i++)
      least = lesser<Rank>(least, rank_at(i));
    if (least < best) best = least, at = first;
  }
  while (at < end - 1 && rank_at(at) != best) at++;
  return view.get(at);
}

} // namespace gpuprim
