// A warp's search among segments.
#pragma once

#include <gpuprim/common/segments.hpp>
#include <gpuprim/tile/lanes.cuh>

namespace gpuprim {

// The first segment that begins at `place` or later. It is quickest if they are spread evenly over
// `extent`.
template <class Segments>
GP_INLINE i64 first_segment_from(const Segments &segments, const Extent &extent, i64 place) {
  const i64 count = segments.count(), items = greater<i64>(extent.second - extent.first, 1);
  const i64 guess = i64(f32(place - extent.first) * __fdividef(f32(count), f32(items)));
  return partition_point_near(guess, 0, count,
                              [&](i64 segment) { return segments.begin(segment) < place; });
}

} // namespace gpuprim
