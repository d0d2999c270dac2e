// What makes a scan of segments out of one that starts anew at every head.
#pragma once

#include <gpuprim/common/segments.hpp>

namespace gpuprim {

// Reduces the items of Segments to the extent of all.
template <class> struct alignas(8) Join {
  GP_INLINE Extent operator()(const Extent &a, const Extent &b) const {
    return (a.first | b.first) < 0 ? Extent{-1, -1} : Extent{a.first, b.second};
  }
};

// Item k is the first segment that begins at item k * GP_SEGMENT_INDEX_STEP or later.
template <class, class Segments> struct SegmentIndex {
  using Item = i64;
  Segments segments;

  GP_INLINE i64 get(i64 k) const {
    return segments.cut_at(k * GP_SEGMENT_INDEX_STEP, 0, segments.count(), SerialSearch{}).next;
  }
};

// An item outside all segments is a head too, so that no operator combines it with another.
template <class, class Segments, class Checked, class Index> struct SegmentHeads {
  Segments segments;
  Checked checked;
  Index index;

  // Says which of `count` items from `first` on are heads. `lanes` threads share the work.
  template <class Sync>
  GP_INLINE void mark(i64 first, int count, bool *marks, int lane, int lanes, Sync sync) const {
    if (count <= 0) return;
    const i64 low = index.get(first / GP_SEGMENT_INDEX_STEP);
    const i64 high = index.get((first + count - 1) / GP_SEGMENT_INDEX_STEP + 1);
    const Extent extent = checked.get(0);
    const bool mostly_empty = high - low > 4 * (count + GP_SEGMENT_INDEX_STEP);
#pragma unroll 1
    for (int k = lane; k < count; k += lanes)
      marks[k] =
          !covers(extent, first + k) ||
          (mostly_empty && segments.cut_at(first + k, low, high, SerialSearch{}).end == first + k);
    sync();
    if (extent.first < 0 || mostly_empty) return;
#pragma unroll 4
    for (i64 segment = low + lane; segment < high; segment += lanes) {
      const i64 begin = segments.begin(segment);
      if (u64(begin - first) < u64(count) && begin < segments.end(segment))
        marks[begin - first] = true;
    }
  }
};

// Writes what it is given inside the segments, and the original item outside them.
template <class T, class Out, class Original, class Checked> struct WithinSegments {
  using Item = T;
  Out out;
  Original original;
  Checked checked;

  GP_INLINE void set(i64 i, const T &item) const {
    out.set(i, covers(checked.get(0), i) ? item : original.get(i));
  }
};

} // namespace gpuprim
