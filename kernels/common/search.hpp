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
  template <class Index, class Test>
  GP_INLINE Index operator()(i64 low, Index high, Test is_before) const {
    return partition_point(Index(low), high, is_before);
  }
};

// How many of the first `taken` items of the stable merge of `a` and `b` come from `a`.
template <class Index, class A, class B, class Less, class Search = SerialSearch>
GP_INLINE Index merge_split(const A &a, Index a_count, const B &b, Index b_count, Index taken,
                            const Less &less, Search search = {}) {
  return search(greater<Index>(0, taken - b_count), lesser(taken, a_count),
                [&](Index k) { return !less(b(taken - 1 - k), a(k)); });
}

// Several searches side by side, so that their loads are in flight together. Each moves `at[k]` on
// by up to `count`, to the first index for which `is_before(k, index)` fails.
template <class Index, int width, class Test>
GP_INLINE void partition_points(Index (&at)[width], Index count, Test is_before) {
#pragma unroll 1
  for (; count > 0; count /= 2) {
    const Index step = count - count / 2;
#pragma unroll
    for (int k = 0; k < width; k++) {
      const Index next = at[k] + step;
      at[k] = is_before(k, next - 1) ? next : at[k];
    }
  }
}

// Whether an item of a search's `sorted` comes before the needle's place.
template <class Request, class T, class Needle>
GP_INLINE bool is_before_needle(const Request &request, const T &item, const Needle &needle) {
  if constexpr (Request::upper)
    return !request.less(needle, item);
  else
    return request.less(item, needle);
}

template <class Index = i64, class Request, class Needle, class Search>
GP_INLINE i64 place_of(const Request &request, const Needle &needle, Search search) {
  return search(0, Index(request.sorted_length.get()),
                [&](i64 k) { return is_before_needle(request, request.sorted.get(k), needle); });
}

} // namespace gpuprim
