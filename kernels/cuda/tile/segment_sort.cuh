// Sorting each segment of a tile, or as much of it as the tile holds.
#pragma once

#include <gpuprim/common/segments.hpp>
#include <gpuprim/tile/merge.cuh>

namespace gpuprim {

// In place of OneSegment.
template <class Tuning> struct TileSegments {
  u32 joined = 0; // bit k: this thread's item k is in the same segment as its next

  GP_INLINE bool joins(int k) const { return joined >> k & 1; }
  GP_INLINE void narrow(int thread, int &begin, int &end) const {
    begin = greater<int>(begin, across(thread).first);
    end = lesser<int>(end, across(thread).second);
  }

  static GP_INLINE Pair<u16, u16> &across(int thread) {
    __shared__ Pair<u16, u16> extents[Tuning::threads];
    return extents[thread];
  }
};

template <class T, class Less>
GP_INLINE void insertion_sort(T *items, int begin, int end, const Less &less) {
#pragma unroll 1
  for (int next = begin + 1; next < end; next++) {
    const T item = items[next];
    int at = next;
#pragma unroll 1
    for (; at > begin && less(item, items[at - 1]); at--) items[at] = items[at - 1];
    items[at] = item;
  }
}

// A tile has `size` items from `first` on, and only the segments from `low` up to `high` may reach
// into it. Each thread calls `visit(begin, end)` on some, until it meets one of over `longest`
// items. Gives whether all were visited. May be barriers.
template <class Tuning, class Segments, class Visit>
GP_INLINE bool for_tiny_segments(const Segments &segments, i64 first, int size, i64 low, i64 high,
                                 int longest, Visit visit) {
  if (high - low > 2 * size) return false;  // most are empty, which a search passes over sooner
  const auto places_of = [&](i64 segment) { // past `high`, they are empty
    const auto start_of = [&](i64 k) {
      return place_in_tile(segments.begin(lesser(k, high)), first, size);
    };
    return Pair<int, int>{start_of(segment), start_of(segment + 1)};
  };
  i64 segment = low + threadIdx.x;
  auto next = places_of(segment);
  bool is_left = __syncthreads_or(next.second - next.first > longest);
#pragma unroll 1
  while (segment < high && !is_left) {
    const auto [begin, end] = next;
    next = places_of(segment += Tuning::threads);
    is_left = end - begin > longest;
    if (!is_left) visit(begin, end);
  }
  return !__syncthreads_or(is_left);
}

// Sorts each of those segments with `less`. Gives whether the order held. A barrier.
template <class Tuning, class Request, class Tile>
GP_INLINE bool sort_segments(const Request &request, Tile &tile, i64 first, i64 low, i64 high) {
  constexpr int tiny = 12;
  const auto &segments = request.segments;
  const i64 end = first + tile.size();
  const auto in_tile = [&](i64 i) { return u16(place_in_tile(i, first, tile.size())); };
  const auto sort_alone = [&](int from, int to) {
    insertion_sort(tile.items(), from, to, request.less);
  };
  if (for_tiny_segments<Tuning>(segments, first, tile.size(), low, high, tiny, sort_alone))
    return true;

  const i64 mine = lesser(first + tile.blocked(), end),
            last = lesser(mine + Tile::items_per_thread, end);
  const Cut cut = segments.cut_at(mine, low, high);
  TileSegments<Tuning> own;
  own.across(threadIdx.x) = {in_tile(cut.begin), in_tile(cut.end)};
#pragma unroll 1
  for (i64 segment = greater<i64>(cut.next - 1, 0); segment < high;) {
    const i64 from = greater(segments.begin(segment), mine);
    const i64 to = lesser(segments.end(segment), last);
    if (from >= last) break;
    if (from < to) own.joined |= ((1U << (to - from - 1)) - 1) << (from - mine);
    const auto is_over = [&](i64 later) { return segments.end(later) <= to; };
    if (++segment < high && is_over(segment)) segment = partition_point(segment, high, is_over);
  }
  return tile.sort(request.less, own);
}

} // namespace gpuprim
