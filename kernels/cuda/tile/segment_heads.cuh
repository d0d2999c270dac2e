// Finding the items of a warp's stage at which a segment begins.
#pragma once

#include <gpuprim/common/segments.hpp>
#include <gpuprim/tile/stage.cuh>

namespace gpuprim {

// The first segment that begins at `place` or later, by one warp.
template <class Segments>
GP_INLINE i64 first_segment_from(const Segments &segments, const Extent &extent, i64 place) {
  const i64 count = segments.count(), items = greater<i64>(extent.second - extent.first, 1);
  const i64 guess = i64(f32(place - extent.first) * (f32(count) / f32(items)));
  return partition_point_near(guess, 0, count,
                              [&](i64 segment) { return segments.begin(segment) < place; });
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

  for (i64 next = first_segment_from(segments, extent, stage.first); next < count;) {
    const i64 begin = segments.begin(lesser(next + lane_index(), count));
    const i64 earlier = shuffle_up(begin, 1), last = shuffle(begin, warp_lanes - 1);
    if (stage.first <= begin && begin < end && (lane_index() == 0 || begin != earlier))
      heads[begin - stage.first] = true;
    __syncwarp();
    if (last >= end) break;
    next += warp_lanes;
    if (last == shuffle(begin, 0)) // any number of empty segments may follow
      next = warp_partition_point(next, count, [&](i64 k) { return segments.begin(k) <= last; });
  }
}

} // namespace gpuprim
