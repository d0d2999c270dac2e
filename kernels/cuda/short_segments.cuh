// Sorts segments that are all short, in one pass. A block takes those that start in its stretch
// of the items, which is shorter than its tile by the longest that there can be.
#pragma once

#include <gpuprim/common/operators.hpp>
#include <gpuprim/common/segments.hpp>
#include <gpuprim/merge_tile.cuh>
#include <gpuprim/plan.h>

namespace gpuprim {

// An item, with where its segment begins and ends in the tile.
template <class T> struct InSegment {
  T item;
  u16 begin, end;
};

template <class T, class Less>
GP_INLINE void insertion_sort(InSegment<T> *items, int begin, int end, const Less &less) {
  for (int next = begin + 1; next < end; next++) {
    const T item = items[next].item;
    int at = next;
    for (; at > begin && less(item, items[at - 1].item); at--) items[at].item = items[at - 1].item;
    items[at].item = item;
  }
}

template <class Tuning, class Request>
GP_INLINE void sort_short_segments(const Request &request, const gp_plan &) {
  using T = ItemOf<decltype(request.in)>;
  using Tile = MergeTile<Tuning, InSegment<T>>;
  constexpr int stretch = Tile::capacity - GP_SHORT_SEGMENT, tiny_segment = 12;
  if (request.long_count.get(0) > 0) return;
  const auto &segments = request.segments;
  const i64 start = i64(blockIdx.x) * stretch, stop = lesser(start + stretch, request.length.get());
  const Extent extent = segments.extent();
  if (start < extent.first || extent.second < stop) {
#pragma unroll 1
    for (i64 i = start + threadIdx.x; i < stop; i += Tuning::threads)
      if (!covers(extent, i)) request.out.set(i, request.in.get(i));
  }

  __shared__ i64 bounds[2];
  if (warp_index() < 2) {
    const i64 limit = warp_index() == 0 ? start : start + stretch;
    const i64 bound =
        warp_partition_point(0, segments.count(), [&](i64 k) { return segments.begin(k) < limit; });
    if (lane_index() == 0) bounds[warp_index()] = bound;
  }
  __syncthreads();
  const i64 low = bounds[0], high = bounds[1];
  if (low == high) return;
  const i64 first = segments.begin(low);
  const int count = int(segments.begin(high) - first);

  Tile tile(count);
  InSegment<T> *items = tile.items();
  int longest = 0;
#pragma unroll 3
  for (int k = threadIdx.x; k < count; k += Tuning::threads)
    items[k].item = request.in.get(first + k);
  // A thread labels a stretch of items, and searches only when it leaves a segment.
  int begin = 0, end = 0;
  i64 segment = low - 1;
#pragma unroll 1
  for (int k = threadIdx.x * Tile::rows; k < lesser<int>((threadIdx.x + 1) * Tile::rows, count);
       k++) {
    if (k >= end) {
      const auto ends_first = [&](i64 other) { return segments.end(other) <= first + k; };
      if (ends_first(++segment)) segment = partition_point(segment + 1, high, ends_first);
      begin = int(segments.begin(segment) - first);
      end = int(segments.end(segment) - first);
      longest = greater(longest, end - begin);
    }
    items[k].begin = u16(begin);
    items[k].end = u16(end);
  }

  if (__syncthreads_or(longest > tiny_segment)) {
    const bool held = tile.sort([&](const InSegment<T> &a, const InSegment<T> &b) {
      return a.begin == b.begin ? request.less(a.item, b.item) : a.begin < b.begin;
    });
    if (!held && threadIdx.x == 0) request.length.report(GP_BAD_ORDER);
  } else {
#pragma unroll 1
    for (int k = threadIdx.x * Tile::rows; k < lesser<int>((threadIdx.x + 1) * Tile::rows, count);
         k = items[k].end)
      if (items[k].begin == k) insertion_sort(items, k, items[k].end, request.less);
    __syncthreads();
  }
#pragma unroll 3
  for (int k = threadIdx.x; k < count; k += Tuning::threads)
    request.out.set(first + k, items[k].item);
}

} // namespace gpuprim
