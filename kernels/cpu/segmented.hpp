// The segmented reduction, and the sort of short segments.
#pragma once

#include <gpuprim/common/runs.hpp>
#include <gpuprim/common/segments.hpp>
#include <gpuprim/cpu/fold.hpp>

namespace gpuprim {

// Each task takes an equal piece of the segments' path.
template <class Request> void segmented_reduce(const Request &request, const gp_cpu_plan &plan) {
  using T = ItemOf<decltype(request.in)>;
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
      const i64 opened = segment == first ? path.piece_that_opens(segment) : piece;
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

// A task takes the segments that start in its chunk, and sorts each by binary insertion.
template <class Request> void sort_short_segments(const Request &request, const gp_cpu_plan &plan) {
  using T = ItemOf<decltype(request.in)>;
  if (request.long_count.get(0) > 0) return;
  const auto &segments = request.segments;
  for_chunks(plan, request.length.get(), GP_CPU_CHUNK, [&](i64, i64 start, i64 stop) {
    const Extent extent = segments.extent();
    for (i64 i = start; i < stop; i++)
      if (!covers(extent, i)) request.out.set(i, request.in.get(i));

    T sorted[GP_SHORT_SEGMENT];
    i64 segment =
        partition_point<i64>(0, segments.count(), [&](i64 k) { return segments.begin(k) < start; });
    for (; segment < segments.count() && segments.begin(segment) < stop; segment++) {
      const i64 first = segments.begin(segment);
      const int count = int(segments.end(segment) - first);
      for (int next = 0; next < count; next++) {
        const T item = request.in.get(first + next);
        const int at =
            partition_point(0, next, [&](int k) { return !request.less(item, sorted[k]); });
        for (int k = next; k > at; k--) sorted[k] = sorted[k - 1];
        sorted[at] = item;
      }
      for (int k = 0; k < count; k++) request.out.set(first + k, sorted[k]);
    }
  });
}

} // namespace gpuprim
