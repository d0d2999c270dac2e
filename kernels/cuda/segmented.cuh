// The segmented reduction. Each warp takes an equal piece of the segments' path.
#pragma once

#include <gpuprim/common/runs.hpp>
#include <gpuprim/common/segments.hpp>
#include <gpuprim/fold.cuh>
#include <gpuprim/plan.h>

namespace gpuprim {

template <class Tuning> GP_INLINE i64 piece_index() {
  return i64(blockIdx.x) * Span<Tuning>::warps + warp_index();
}

// First launch: finds where each piece ends, and totals its share of the segment left open there.
template <class Tuning, class Request>
GP_INLINE void open_segments(const Request &request, const gp_plan &plan) {
  const SegmentPath path(request.segments, plan.segmented.pieces);
  const i64 piece = piece_index<Tuning>();
  const i64 open = warp_partition_point(
      0, path.count, [&](i64 segment) { return path.ends_before(segment, piece + 1); });
  if (lane_index() == 0) plan.segmented.ended[piece] = open;
  if (open == path.count) return;

  const i64 begin = path.first_item(open, piece), end = path.first_item(open, piece + 1);
  if (begin == end) return;
  auto total = warp_fold<Tuning>(request.in, begin, end, request.op, request.aligned);
  if (lane_index() == 0) static_cast<decltype(total) *>(plan.segmented.open)[piece] = total;
}

// Second launch: totals the segments that end in each piece, 32 at a time. A lane does a short
// one alone; the warp does the others together.
template <class Tuning, class Request>
GP_INLINE void close_segments(const Request &request, const gp_plan &plan) {
  using T = ItemOf<decltype(request.in)>;
  constexpr int short_segment = 32;
  const SegmentPath path(request.segments, plan.segmented.pieces);
  const i64 piece = piece_index<Tuning>();
  const i64 first = piece > 0 ? plan.segmented.ended[piece - 1] : 0;
  const i64 last = plan.segmented.ended[piece];
  if (first == last) return;

  Maybe<T> total = init_of(request);
  const i64 opened = path.piece_that_opens(first);
  if (opened < piece) {
    const Buffer<T> open{static_cast<T *>(plan.segmented.open)};
    const T earlier = warp_fold<Tuning>(open, opened, piece, request.op, true);
    if (lane_index() == 0) total.append(earlier, request.op);
  }

  for (i64 batch = first; batch < last; batch += warp_lanes) {
    const i64 segment = batch + lane_index();
    const bool mine = segment < last;
    const i64 begin = mine ? path.first_item(segment, piece) : 0;
    const i64 end = mine ? request.segments.end(segment) : 0;
    const bool alone = end - begin <= short_segment;
    if (alone) {
#pragma unroll 4
      for (int k = 0; k < int(end - begin); k++)
        total.append(request.in.get(begin + k), request.op);
    }
    for (u32 left = __ballot_sync(all_lanes, !alone); left; left &= left - 1) {
      const int owner = 31 - leading_zeros(left & -left);
      const T whole = shuffle(warp_fold<Tuning>(request.in, shuffle(begin, owner),
                                                shuffle(end, owner), request.op, request.aligned),
                              0);
      if (lane_index() == owner) total.append(whole, request.op);
    }
    if (mine && total.present)
      request.out.set(segment, total.value);
    else if (mine)
      request.length.report(GP_EMPTY_SEGMENT, segment + 1);
    total = init_of(request);
  }
}

} // namespace gpuprim
