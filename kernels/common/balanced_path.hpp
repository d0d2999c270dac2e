// The balanced path through two sorted sequences, along which set operations are shared out.
//
// Among equal items, the k-th of one sequence is matched with the k-th of the other. A merge path
// may part such a pair, as it takes all of the first sequence's before any of the second's. This
// path takes them pair by pair, so each of its pieces is a set operation of its own.
#pragma once

#include <gpuprim/common/search.hpp>

namespace gpuprim {

// How many items of each sequence lie before a point of the path.
template <class Index> struct Split { Index a, b; };

// How many of 0, 1, 2 and so on, below `limit`, pass before one fails. That is mostly few, so the
// search gallops.
template <class Index, class Test> GP_INLINE Index count_passing(Index limit, Test passes) {
  Index reach = 1;
  while (reach <= limit && passes(reach - 1)) reach *= 2;
  return partition_point(reach / 2, lesser(reach - 1, limit), passes);
}

// The point with `taken` items before it; or with one fewer, if that would part a pair.
template <class Index, class A, class B, class Less, class Search>
GP_INLINE Split<Index> balanced_split(const A &a, Index a_count, const B &b, Index b_count,
                                      Index taken, const Less &less, Search search) {
  const Index from_a = merge_split(a, a_count, b, b_count, taken, less, search),
              from_b = taken - from_a;
  if (from_b == b_count) return {from_a, from_b};

  // Of the items that equal the next of `b`, the merge path has taken `lead` more from `a`.
  const auto next = b(from_b);
  const Index of_a = count_passing(from_a, [&](Index k) { return !less(a(from_a - 1 - k), next); });
  const Index lead = of_a - count_passing(lesser(from_b, of_a),
                                          [&](Index k) { return !less(b(from_b - 1 - k), next); });
  if (lead == 0) return {from_a, from_b};

  // Half of the lead changes sides, or as much of it as `b` can match.
  const Index half = lead / 2;
  const Index matches = count_passing(lesser(b_count - from_b, half + 1),
                                      [&](Index k) { return !less(next, b(from_b + k)); });
  if (matches > half) return {from_a - (lead - half), from_b + half};
  return {from_a - matches, from_b + matches};
}

// For the inputs of a set operation's request.
template <class Request, class Search>
GP_INLINE Split<i64> split_inputs(const Request &request, i64 taken, Search search) {
  const i64 length = request.length.get(), a_count = request.in_length.get();
  return balanced_split([&](i64 k) { return request.in.get(k); }, a_count,
                        [&](i64 k) { return request.later.get(k); }, length - a_count,
                        lesser(taken, length), request.less, search);
}

// One step along the path takes the lesser of the two next items, or both if they are equal. It
// takes neither at the end, or if `less` is no order.
struct SetStep {
  bool takes_a, takes_b;

  template <class T, class Less>
  GP_INLINE SetStep(bool has_a, const T &a, bool has_b, const T &b, const Less &less) {
    const bool compares = is_harmless<Less> || (has_a && has_b);
    takes_a = has_a & !(has_b & (compares && less(b, a)));
    takes_b = has_b & !(has_a & (compares && less(a, b)));
  }

  // `keeps` is a gp_set_operation.
  static GP_INLINE bool is_kept(int keeps, int from_a, int from_b) {
    return keeps >> (from_a + 2 * from_b) & 1;
  }
};

// Whether a piece of the path with so many items of each sequence can add to the result.
GP_INLINE bool may_keep_any(int keeps, int from_a, int from_b) {
  return (from_a && (from_b || keeps & GP_ONLY_IN_A)) || (from_b && keeps & GP_ONLY_IN_B);
}

} // namespace gpuprim
