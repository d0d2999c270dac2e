// Segments, given by offsets: checking them, and what the segmented primitives ask of them.
#pragma once

#include <gpuprim/common/search.hpp>

namespace gpuprim {

// The items from `first` up to `second`. Bad offsets give {-1, -1}, which covers nothing.
using Extent = Pair<i64, i64>;

GP_INLINE bool covers(const Extent &extent, i64 i) {
  return extent.first <= i && i < extent.second;
}

// Item k is the extent from offset k - 1 to offset k. Reduced by Join, they give that of all.
template <class, class Offsets, class ItemsLength> struct CheckedOffsets {
  using Item = Extent;
  Offsets offsets;
  ItemsLength length;

  GP_INLINE Extent get(i64 k) const {
    const i64 begin = offsets.get(greater<i64>(k - 1, 0)), end = offsets.get(k);
    const i64 limit = length.get();
    if (u64(begin) <= u64(end) && u64(end) <= u64(limit)) return {begin, end};
    if (u64(end) > u64(limit))
      length.report(GP_BAD_OFFSET, end, limit);
    else if (u64(begin) <= u64(limit))
      length.report(GP_FALLING_OFFSET, end, begin);
    return {-1, -1};
  }
};

template <class> struct alignas(8) Join {
  GP_INLINE Extent operator()(const Extent &a, const Extent &b) const {
    return (a.first | b.first) < 0 ? Extent{-1, -1} : Extent{a.first, b.second};
  }
};

// Offsets that have been checked. Work is dealt out evenly along their *path*, which has a step
// for each item and one more for the end of each segment.
template <class, class Offsets, class Checked, class Given> struct Segments {
  Offsets offsets;
  Checked checked;
  Given given;

  GP_INLINE Extent extent() const { return checked.get(0); }
  GP_INLINE i64 count() const { return extent().first < 0 ? 0 : given.get(); }
  GP_INLINE i64 begin(i64 segment) const { return offsets.get(segment); }
  GP_INLINE i64 end(i64 segment) const { return offsets.get(segment + 1); }
};

// The path, cut into `pieces` equal parts.
template <class Cut> struct SegmentPath {
  const Cut &segments;
  i64 origin, count, length, piece_length;

  GP_INLINE SegmentPath(const Cut &segments, i64 pieces)
      : segments(segments), origin(segments.extent().first), count(segments.count()),
        length(segments.extent().second - origin + count),
        piece_length(greater<i64>(divide_up(length, pieces), 1)) {}

  GP_INLINE i64 start_of(i64 piece) const { return lesser(piece * piece_length, length); }
  GP_INLINE bool ends_before(i64 segment, i64 piece) const {
    return segments.end(segment) - origin + segment < start_of(piece);
  }
  GP_INLINE i64 piece_that_opens(i64 segment) const {
    return (segments.begin(segment) - origin + segment) / piece_length;
  }
  // The first item of `segment` that is not in a piece before this one.
  GP_INLINE i64 first_item(i64 segment, i64 piece) const {
    return greater(segments.begin(segment), origin + start_of(piece) - segment);
  }
};

// Sets the bit of each segment's first item.
template <class, class Cut, class Marks> struct MarkHead {
  Cut segments;
  Marks marks;

  GP_INLINE void operator()(i64 segment) const {
    if (segment >= segments.count()) return;
    const i64 begin = segments.begin(segment);
    if (begin < segments.end(segment)) atomic_add(marks.data + begin / 32, 1U << begin % 32);
  }
};

// An item outside all segments is a head too, so that no operator combines it with another.
template <class, class Marks, class Checked> struct MarkedHeads {
  using Item = bool;
  Marks marks;
  Checked checked;

  GP_INLINE bool get(i64 i) const {
    return (marks.get(i >> 5) >> (i & 31) & 1) | !covers(checked.get(0), i);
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
