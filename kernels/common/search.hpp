// Binary searches.
#pragma once

#include <gpuprim/common/buffer.hpp>

namespace gpuprim {

// The first index from `low` to `high` for which `is_before` fails. It stays within those bounds
// whatever `is_before` says.
template <class Index, class Test>
GP_INLINE Index partition_point(Index low, Index high, Test is_before) {
  while (low < high) {
    const Index middle = low + (high - low) / 2;
    if (is_before(middle))
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}

// For code that may search in other ways too.
struct SerialSearch {
  template <class Test> GP_INLINE i64 operator()(i64 low, i64 high, Test is_before) const {
    return partition_point(low, high, is_before);
  }
};

// How many of the first `taken` items of the stable merge of `a` and `b` come from `a`.
template <class Index, class A, class B, class Less>
GP_INLINE Index merge_split(const A &a, Index a_count, const B &b, Index b_count, Index taken,
                            const Less &less) {
  return partition_point(greater<Index>(0, taken - b_count), lesser(taken, a_count),
                         [&](Index k) { return !less(b(taken - 1 - k), a(k)); });
}

// The position in `sorted` where a needle would go: after its equals if `upper`, else before.
template <class T, class Sorted, class SortedLength, class Less, bool upper> struct Bound {
  Sorted sorted;
  SortedLength length;
  Less less;
  i64 origin;

  template <class Needle> GP_INLINE T operator()(const Needle &needle, i64) const {
    return T(origin + partition_point<i64>(0, length.get(), [&](i64 k) {
               if constexpr (upper)
                 return !less(needle, sorted.get(k));
               else
                 return less(sorted.get(k), needle);
             }));
  }
};

} // namespace gpuprim
