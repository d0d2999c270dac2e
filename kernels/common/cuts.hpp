// Segments, as a sort sees them: by what crosses the places where it cuts its work.
#pragma once

#include <gpuprim/common/segments.hpp>

namespace gpuprim {

// The segment that has items on both sides of a place; if there is none, no items, at that place.
struct Cut {
  i64 begin, end;
  i64 next; // the first segment that begins at the place or later
};

// Nothing but the check may rely on the offsets until that has passed.
template <class Request> struct SortedSegments {
  const Request &request;

  GP_INLINE i64 count() const { return request.segment_count; }
  GP_INLINE i64 begin(i64 segment) const { return request.offsets.offsets.get(segment); }
  GP_INLINE i64 end(i64 segment) const { return begin(segment + 1); }

  // The length of the segment that ends at offset `k`. If that is bad: reports it, and gives -1.
  GP_INLINE i64 check(i64 k) const {
    const Extent extent = request.offsets.get(k);
    return extent.first < 0 ? -1 : extent.second - extent.first;
  }

  // Its `next` is known to be from `low` to `high`.
  template <class Search> GP_INLINE Cut cut_at(i64 place, i64 low, i64 high, Search search) const {
    const i64 next = search(low, high, [&](i64 segment) { return begin(segment) < place; });
    const bool crosses = next > 0 && begin(next) > place;
    return {crosses ? begin(next - 1) : place, crosses ? begin(next) : place, next};
  }
};

} // namespace gpuprim
