// The enumeration sort, or rank sort, for up to some thousands of items with `less`.
//
// 1. Every block loads all the items, and finds the places of a few of them (tile/ranking.cuh).
// 2. The block that finishes last moves each item to its place.
//
// That is more work than merging, but every multiprocessor shares it, and no step waits for
// another.
#pragma once

#include <gpuprim/common/segments.hpp>
#include <gpuprim/grid/tickets.cuh>
#include <gpuprim/tile/ranking.cuh>

namespace gpuprim {

// Gives the function from an item to those among which it is sorted. An item outside all segments
// is alone, and so is every item if the offsets are bad. A barrier, if there are segments.
template <class Tuning, class Request>
GP_INLINE auto segment_finder(const Request &request, int length) {
  if constexpr (Request::segmented) {
    const auto &segments = request.segments;
    const i64 count = segments.count();
    const bool are_bad =
        __syncthreads_or(i64(segments.longest_of(threadIdx.x, count + 1, Tuning::threads)) < 0);
    return [&segments, count, are_bad](int i) -> Neighbours {
      if (are_bad) return {i, i + 1};
      const i64 k = partition_point<i64>(0, count, [&](i64 at) { return segments.end(at) <= i; });
      if (k == count || i < segments.begin(k)) return {i, i + 1};
      return {int(segments.begin(k)), int(segments.end(k))};
    };
  } else {
    return [length](int) { return Neighbours{0, length}; };
  }
}

template <class Tuning, class Request>
GP_INLINE void rank_items(const Request &request, const gp_plan &plan) {
  using T = ItemOf<decltype(request.in)>;
  constexpr int nobody = -1;
  const int length = int(request.length.get());
  T *const items = &ptx::dynamic_shared<T>();
  int *const owners = &ptx::dynamic_shared<int>() + divide_up<int>(length * sizeof(T), sizeof(int));
  int *const places = static_cast<int *>(plan.spare);
  for_loaded<Tuning>(
      length, [&](int k) { return request.in.get(k); },
      [&](int k, const T &item) { items[k] = item, owners[k] = nobody; });

  const auto segment_of = segment_finder<Tuning>(request, length);
  if (const Neighbours few = share_to_rank(length); few.first < few.second)
    find_places<Tuning>(items, few, segment_of, request.less,
                        [&](int i, int place) { places[i] = place; });
  if (!is_last_block(plan.workspace)) return;

  if (threadIdx.x == 0) count_sort(request, GP_SORTED_BY_enumeration);
  bool clash = false; // two items claim one place, so `less` is no strict weak order
  for_loaded<Tuning>(
      length, [&](int k) { return places[k]; },
      [&](int k, int place) { clash |= atomicExch(owners + place, k) != nobody; });
  clash = __syncthreads_or(clash);
  if (clash && threadIdx.x == 0) request.length.report(GP_BAD_ORDER);
#pragma unroll 4
  for (int k = threadIdx.x; k < length; k += Tuning::threads)
    request.out.set(k, items[clash ? k : owners[k]]);
}

} // namespace gpuprim
