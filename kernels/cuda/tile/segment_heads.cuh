// Finding the items of a warp's stage at which a segment begins.
#pragma once

#include <gpuprim/tile/segment_search.cuh>
#include <gpuprim/tile/stage.cuh>

namespace gpuprim {

// Marks where the `rows * 32` segments from `next` on begin. Gives the first and the last of those
// places, where the stage's count stands for any outside it.
template <int rows, class Tuning, class Segments>
GP_INLINE Pair<int, int> mark_beginnings(const Stage<Tuning> &stage, const Segments &segments,
                                         i64 next, bool *heads) {
  const i64 count = segments.count();
  int places[rows];
#pragma unroll
  for (int row = 0; row < rows; row++) {
    const i64 segment = lesser(next + row * warp_lanes + lane_index(), count);
    places[row] = int(lesser<u64>(segments.begin(segment) - stage.first, stage.count));
  }
#pragma unroll
  for (const int place : places) {
    const int earlier = shuffle_up(place, 1);
    if (place < stage.count && (lane_index() == 0 || place != earlier)) heads[place] = true;
    __syncwarp();
  }
  return {shuffle(places[0], 0), shuffle(places[rows - 1], warp_lanes - 1)};
}

// An item outside `extent` is a head too, so that no operator combines it with another.
template <class Tuning, class Segments>
GP_INLINE void mark_heads(const Stage<Tuning> &stage, const Segments &segments,
                          const Extent &extent, bool *heads) {
  if (stage.count <= 0) return;
  const i64 count = segments.count(), end = stage.first + stage.count;
  if (covers(extent, stage.first, end))
    for (int k = lane_index(); k < stage.capacity / 4; k += warp_lanes)
      reinterpret_cast<u32 *>(heads)[k] = 0;
  else
    for (int k = lane_index(); k < stage.count; k += warp_lanes)
      heads[k] = !covers(extent, stage.first + k);
  __syncwarp();

  // Most stages have few heads. Where there are more, a lane loads several offsets at once.
  constexpr int rows = 8;
  i64 next = first_segment_from(segments, extent, stage.first);
  if (mark_beginnings<1>(stage, segments, next, heads).second == stage.count) return;
  for (next += warp_lanes; next < count;) {
    const auto [low, high] = mark_beginnings<rows>(stage, segments, next, heads);
    if (high == stage.count) break;
    next += rows * warp_lanes;
    const i64 last = stage.first + high;
    if (low == high) // any number of empty segments may follow
      next = warp_partition_point(next, count, [&](i64 k) { return segments.begin(k) <= last; });
  }
}

} // namespace gpuprim
