// Sorting the segments of one part of a window (windows.cuh) on chip, by number or with `less`.
#pragma once

#include <gpuprim/sort/tile_sort.cuh>
#include <gpuprim/sort/windows.cuh>
#include <gpuprim/tile/segment_map.cuh>
#include <gpuprim/tile/segment_sort.cuh>

namespace gpuprim {

// Only the segments from `low` up to `high` may reach into the part. If none has over
// `longest_tiny` items, a thread sorts each. Barriers.
template <class Tuning, int longest_tiny, class Request>
GP_INLINE void sort_part(const ByNumber<Request> &sorting, const gp_plan &plan, const Chunk &part,
                         i64 low, i64 high) {
  const auto &segments = sorting.request.segments;
  // A pass over a tile of bytes is so quick that a long segment repays one of its own.
  if constexpr (sizeof(typename ByNumber<Request>::Item) == 1 && longest_tiny == 0) {
    constexpr int shortest_mean = 2000;
    if ((high - low - 1) * shortest_mean <= part.end - part.first) {
#pragma unroll 1
      for (i64 begin = part.first; begin < part.end; low++) {
        const i64 end = lesser(segments.end(low), part.end);
        if (end <= begin) continue;
        sort_by_digits<Tuning>(sorting, begin, int(end - begin));
        __syncthreads();
        begin = end;
      }
      return;
    }
  }

  const auto in = sorting.in(), out = part.home(sorting, plan, 0).from(part.first);
  const auto tile = empty_tile<Tuning>(sorting, int(part.end - part.first));
  tile.start_load(in.keys, in.values, in.origin, part.first);
  if constexpr (longest_tiny > 0) {
    tile.await_load();
    const auto sort = [&](int begin, int end) {
      tile.template sort_tiny<longest_tiny>(begin, end - begin);
    };
    if (for_tiny_segments<Tuning>(segments, part.first, tile.size(), low, high, longest_tiny, sort))
      return tile.store(out);
  }
  const SegmentMap<Tuning> map(tile.size());
  map.mark(segments, part.first, low, high);
  tile.await_load();
  tile.sort_into(map, out);
}

template <class Tuning, int, class Request>
GP_INLINE void sort_part(const ByLess<Request> &sorting, const gp_plan &plan, const Chunk &part,
                         i64 low, i64 high) {
  auto tile = empty_tile<Tuning>(sorting, int(part.end - part.first));
  tile.load([&](int k) { return sorting.in().get(part.first + k); });
  if (!sort_segments<Tuning>(sorting.request, tile, part.first, low, high) && threadIdx.x == 0)
    sorting.request.length.report(GP_BAD_ORDER);
  tile.store(part.home(sorting, plan, 0), part.first);
}

} // namespace gpuprim
