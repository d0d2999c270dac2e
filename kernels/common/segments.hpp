// Segments, given by offsets: checking them, and sharing them out.
#pragma once

#include <gpuprim/common/search.hpp>

namespace gpuprim {

// The items from `first` up to `second`.
using Extent = Pair<i64, i64>;

GP_INLINE bool covers(const Extent &extent, i64 i) {
  return extent.first <= i && i < extent.second;
}

GP_INLINE bool covers(const Extent &extent, i64 begin, i64 end) {
  return extent.first <= begin && end <= extent.second;
}

// Item i's place in a tile of `size` items from `first` on, or the end that it lies beyond.
GP_INLINE int place_in_tile(i64 i, i64 first, int size) {
  return int(lesser<i64>(greater(i, first) - first, size));
}

// The segment that has items on both sides of a place; if there is none, no items, at that place.
struct Cut {
  i64 begin, end;
  i64 next; // the first segment that begins at the place or later
};

// Only `check` and `longest_of` look for bad offsets.
template <class, class Offsets, class ItemsLength, class Given> struct Segments {
  Offsets offsets;
  ItemsLength length;
  Given given;

  GP_INLINE i64 count() const { return given.get(); }
  GP_INLINE i64 end(i64 segment) const { return begin(segment + 1); }

  // Offsets are read in many places, so the code of a deep view is compiled just once.
  GP_INLINE i64 begin(i64 segment) const {
    if constexpr (sizeof(Offsets) > 64)
      return begin_by_call(segment);
    else
      return offsets.get(segment);
  }
  GP_OUTLINE i64 begin_by_call(i64 segment) const { return offsets.get(segment); }

  GP_INLINE Extent extent() const { return {begin(0), begin(count())}; }

  // Whether offset k is in range, and no less than the one before. If not, that is reported.
  GP_INLINE bool check(i64 k) const {
    const i64 from = begin(greater<i64>(k - 1, 0)), to = begin(k), limit = length.get();
    if (u64(from) <= u64(to) && u64(to) <= u64(limit)) return true;
    if (u64(from) > u64(limit) || u64(to) > u64(limit))
      length.report(GP_BAD_OFFSET, u64(from) > u64(limit) ? from : to, limit);
    else
      length.report(GP_FALLING_OFFSET, to, from);
    return false;
  }

  // The longest of the segments that end at the offsets `first`, `first + step` and so on, up to
  // `end`. A bad one is longer than any, and is reported.
  GP_INLINE u64 longest_of(i64 first, i64 end, int step) const {
    const u64 limit = length.get();
    u64 longest = 0;
    i64 bad = -1;
    constexpr int at_once = 4; // with no branch between them, their loads are in flight together
#pragma unroll 1
    for (; first < end; first += at_once * step) {
#pragma unroll
      for (int turn = 0; turn < at_once; turn++) {
        const i64 k = first + turn * step < end ? first + turn * step : first;
        const u64 from = begin(greater<i64>(k - 1, 0)), to = begin(k);
        longest = greater(longest, to - from);
        bad = ((from > to) | (to > limit)) ? k : bad;
      }
    }
    if (bad >= 0) check(bad);
    return bad >= 0 ? ~0ULL : longest;
  }

  // Its `next` is known to be from `low` to `high`.
  GP_INLINE Cut cut_at(i64 place, i64 low, i64 high) const {
    return cut_before(place, partition_point(low, high, [&](i64 k) { return begin(k) < place; }));
  }

  // The same, if its `next` is known.
  GP_INLINE Cut cut_before(i64 place, i64 next) const {
    const bool crosses = next > 0 && begin(next) > place;
    return {crosses ? begin(next - 1) : place, crosses ? begin(next) : place, next};
  }
};

// Work is shared out evenly along the segments' *path*, which has a step for each item and some
// more for the end of each segment. This cuts it into at most `pieces` equal parts.
template <class Segments> struct SegmentPath {
  const Segments &segments;
  i64 count, origin, items, piece_length;
  int end_shift; // an end takes two to this power of steps

  // An end takes `1 << cost_shift` steps, but no more than about a quarter of the mean segment's
  // length. A long piece is rounded up to a multiple of `unit`, a power of two. If the first and
  // last offsets are bad, there are no items.
  GP_INLINE SegmentPath(const Segments &segments, i64 pieces, int cost_shift = 0, int unit = 1)
      : segments(segments), count(segments.count()), origin(segments.begin(0)) {
    const u64 end = segments.begin(count);
    const bool is_valid = u64(origin) <= end && end <= u64(segments.length.get());
    items = is_valid ? end - origin : 0;
    origin = is_valid ? origin : 0;
    const int mean_shift = leading_zeros(u64(count) | 1) - leading_zeros(u64(items) | 1);
    end_shift = lesser(greater(mean_shift, 2) - 2, cost_shift);
    piece_length = greater<i64>(divide_up(length(), pieces), 1);
    if (piece_length > 8 * unit) piece_length = (piece_length + unit - 1) & -unit;
  }

  GP_INLINE i64 length() const { return items + (count << end_shift); }
  GP_INLINE i64 start_of(i64 piece) const { return lesser(piece * piece_length, length()); }
  GP_INLINE bool ends_before(i64 segment, i64 piece) const {
    return segments.end(segment) < item_at(segment, piece);
  }
  GP_INLINE i64 piece_of(i64 segment, i64 item) const {
    return (item - origin + (segment << end_shift)) / piece_length;
  }
  // Where a piece starts, if that is in `segment`.
  GP_INLINE i64 item_at(i64 segment, i64 piece) const {
    return origin + start_of(piece) - (segment << end_shift);
  }
  // The first item of `segment` that is not in a piece before this one.
  GP_INLINE i64 first_item(i64 segment, i64 piece) const {
    return greater(segments.begin(segment), item_at(segment, piece));
  }
};

} // namespace gpuprim
