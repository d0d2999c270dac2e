// Checking offsets, and the segmented reduction.
#pragma once

#include <gpuprim/common/runs.hpp>
#include <gpuprim/common/segments.hpp>
#include <gpuprim/cpu/fold.hpp>

namespace gpuprim {

// The length of the longest segment, or -1 if the offsets are bad.
template <class Request> i64 longest_segment(const Request &request, const gp_cpu_plan &plan) {
  const auto &segments = request.segments;
  RunningTotal<u64> longest;
  for_chunks(plan, segments.count() + 1, GP_CPU_CHUNK, [&](i64 chunk, i64 begin, i64 end) {
    longest.add(plan, chunk, segments.longest_of(begin, end, 1), greater<u64>);
  });
  return i64(longest.total().value);
}

// Each task takes an equal piece of the segments' path.
template <class Request> void segmented_reduce(const Request &request, const gp_cpu_plan &plan) {
  using T = ItemOf<decltype(request.in)>;
  if (longest_segment(request, plan) < 0) return;
  const SegmentPath path(request.segments, plan.pieces);
  const Buffer<T> open{static_cast<T *>(plan.scratch[0])};
  const auto ended_before = [&](i64 piece) {
    return partition_point<i64>(0, path.count,
                                [&](i64 segment) { return path.ends_before(segment, piece); });
  };

  parallel(plan, plan.pieces, [&](i64 piece) {
    const i64 segment = ended_before(piece + 1);
    if (segment == path.count) return;
    const i64 begin = path.first_item(segment, piece), end = path.first_item(segment, piece + 1);
    if (begin < end) open.set(piece, fold(request.in, begin, end, request.op));
  });

  parallel(plan, plan.pieces, [&](i64 piece) {
    const i64 first = ended_before(piece), last = ended_before(piece + 1);
    for (i64 segment = first; segment < last; segment++) {
      Maybe<T> total = init_of(request);
      const i64 opened =
          segment == first ? path.piece_of(segment, request.segments.begin(segment)) : piece;
      if (opened < piece) total.append(fold(open, opened, piece, request.op), request.op);
      const i64 begin = path.first_item(segment, piece), end = request.segments.end(segment);
      if (begin < end) total.append(fold(request.in, begin, end, request.op), request.op);
      if (total.present)
        request.out.set(segment, total.value);
      else
        request.length.report(GP_EMPTY_SEGMENT, segment + 1);
    }
  });
}

} // namespace gpuprim
