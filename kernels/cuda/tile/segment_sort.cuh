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

// The tile begins at item `first`, and the segments from `low` up to `high` begin in it. Gives
// whether the order held. A barrier.
template <class Tuning, class Request, class Tile>
GP_INLINE bool sort_segments(const Request &request, Tile &tile, i64 first, i64 low, i64 high) {
  constexpr int tiny = 12;
  const auto &segments = request.segments;
  const i64 end = first + tile.size();
  const auto in_tile = [&](i64 place) { return int(lesser(greater(place, first), end) - first); };
  low = greater<i64>(low - 1, 0);

  // A thread sorts a tiny segment alone, unless most of them are empty.
  bool is_left = high - low > 2 * Tile::capacity;
#pragma unroll 1
  for (i64 segment = low + threadIdx.x; segment < high && !is_left; segment += Tuning::threads) {
    const int from = in_tile(segments.begin(segment)), to = in_tile(segments.end(segment));
    is_left = to - from > tiny;
    if (!is_left) insertion_sort(tile.items(), from, to, request.less);
  }
  if (!__syncthreads_or(is_left)) return true;

  const i64 mine = lesser(first + tile.blocked(), end),
            last = lesser(mine + Tile::items_per_thread, end);
  const Cut cut = segments.cut_at(mine, low, high, SerialSearch{});
  TileSegments<Tuning> own;
  own.across(threadIdx.x) = {u16(in_tile(cut.begin)), u16(in_tile(cut.end))};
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
