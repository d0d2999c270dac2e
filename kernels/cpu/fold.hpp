// One thread totals any stretch of a view, in order.
#pragma once

#include <gpuprim/common/operators.hpp>
#include <gpuprim/cpu/first.hpp>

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
  // The compiler vectorises integers itself. It may not reorder floats, so for those and for
  // vectors, four quarters go side by side instead.
  const i64 quarter = (end - begin) / 4;
  if ((!is_float<T> && components<T> == 0) || quarter < 4)
    return fold_in_line(view, begin, end, op);
  T totals[4];
  for (int k = 0; k < 4; k++) totals[k] = view.get(begin + k * quarter);
  for (i64 i = begin + 1; i < begin + quarter; i++)
    for (int k = 0; k < 4; k++) totals[k] = op(totals[k], view.get(i + k * quarter));
  for (i64 i = begin + 4 * quarter; i < end; i++) totals[3] = op(totals[3], view.get(i));
  return op(op(totals[0], totals[1]), op(totals[2], totals[3]));
}

template <bool largest, class Key> GP_INLINE bool beats(Key key, Key best) {
  return (largest ? best < key : key < best) | is_nan(key);
}

// The compiler may not reorder a minimum of floats, so each lane of a few vectors keeps its own.
template <bool largest, class KeyAt> auto best_key(KeyAt key_at, i64 begin, i64 end) {
  auto best = key_at(begin);
  using Key = decltype(best);
  constexpr int lanes = 128 / sizeof(Key);
  const auto better = [](Key a, Key b) { return beats<largest>(b, a) ? b : a; };
  if (is_float<Key> && end - begin >= 4 * lanes) {
    Key bests[lanes];
    for (Key &lane : bests) lane = best;
    for (; end - begin >= lanes; begin += lanes)
#pragma GCC unroll 4 // with more, GCC would unroll the lanes and not vectorise them
      for (int k = 0; k < lanes; k++) bests[k] = better(bests[k], key_at(begin + k));
    for (const Key lane : bests) best = better(best, lane);
  }
  for (; begin < end; begin++) best = better(best, key_at(begin));
  return best;
}

// For min and max of floats. Lanes find the best in any order. But zeros differ in their bits, as
// do NaNs, so one of those is looked for again in order.
template <bool largest, class View, class Op>
ItemOf<View> fold_to_best(const View &view, i64 begin, i64 end, const Op &op) {
  using T = ItemOf<View>;
  const auto key_at = [&](i64 i) { return Arithmetic<T>(view.get(i)); };
  const auto best = best_key<largest>(key_at, begin, end);
  if (is_nan(best)) return fold_in_line(view, begin, end, op);
  if (best != 0) return T(best);
  return view.get(first_passing(begin, end - 1, [&](i64 i) { return key_at(i) == 0; }));
}

template <class View, class T, class = typename Only<is_float<T>>::Type>
T fold(const View &view, i64 begin, i64 end, const Min<T> &op) {
  return fold_to_best<false>(view, begin, end, op);
}

template <class View, class T, class = typename Only<is_float<T>>::Type>
T fold(const View &view, i64 begin, i64 end, const Max<T> &op) {
  return fold_to_best<true>(view, begin, end, op);
}

// For argmin and argmax. A fold of keys vectorises, where one of pairs would not; so this finds the
// group with the best key first, and then the item.
template <class View, class T, bool largest>
T fold(const View &view, i64 begin, i64 end, const Extreme<T, largest> &) {
  constexpr i64 group = 4096;
  const auto key_at = [&](i64 i) { return Arithmetic<decltype(T::first)>(view.get(i).first); };
  auto best = key_at(begin);
  i64 at = begin;
  for (i64 first = begin; first < end && !is_nan(best); first += group) {
    const auto key = best_key<largest>(key_at, first, lesser(first + group, end));
    if (beats<largest>(key, best)) best = key, at = first;
  }
  return view.get(first_passing(at, end - 1, [&](i64 i) { return equals(key_at(i), best); }));
}

} // namespace gpuprim
