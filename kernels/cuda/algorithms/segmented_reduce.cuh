// The merge-path segmented reduction. The path is the items and the segments' ends, merged into one
// sequence, so that equal pieces of it are equal work whatever the segments' lengths.
//
// 1. Each warp searches for the segments that end in its piece.
// 2. If a long segment runs on past the piece, the warp publishes the total of its part of that.
// 3. It totals the segments that end in the piece. Only then does it wait for the parts of the
//    first that earlier warps publish, so that all warps read their items at the same time.
//
// The usual second launch, which adds the parts, is thus not needed. Offsets are checked as they
// are used. Bad ones can mislead the searches, but never out of range.
#pragma once

#include <gpuprim/common/runs.hpp>
#include <gpuprim/common/segments.hpp>
#include <gpuprim/grid/look_back.cuh>
#include <gpuprim/tile/fold.cuh>

namespace gpuprim {

template <class Path> GP_INLINE i64 ended_before(const Path &path, i64 piece) {
  const i64 start = path.start_of(piece), length = path.length();
  if (start == 0 || start == length) return start ? path.count : 0;
  return partition_point_near(i64(f32(start) * (f32(path.count) / f32(length))), 0, path.count,
                              [&](i64 segment) { return path.ends_before(segment, piece); });
}

// One warp's piece of the path. A long one is a whole number of rows, as a part of a row is slow.
template <class Tuning, class Request> class Piece {
public:
  using T = ItemOf<decltype(Request::in)>;

  GP_INLINE Piece(const Request &request, const gp_plan &plan, TileQueue &queue)
      : request(request),
        path(request.segments, plan.segmented.pieces, end_cost_shift, Span<Tuning>::row_items),
        plan(plan) {
    queue.next();
    index = queue.tile * Span<Tuning>::warps + warp_index();
    first = ended_before(path, index), last = ended_before(path, index + 1);
    if (index == 0 && path.count == 0) request.segments.check(0);
  }

  // Every piece publishes something before it waits, so that no offsets can make another wait
  // for ever.
  GP_INLINE void publish_open_part() const {
    T part{};
    const Extent open = last < path.count ? extent_of(last) : Extent{};
    const i64 begin = greater(open.first, path.item_at(last, index));
    const i64 end = lesser(open.second, path.item_at(last, index + 1));
    if (is_shared(open) && begin < end) part = fold(begin, end);
    if (lane_index() == 0) statuses()[index].publish(part, epoch());
  }

  // 32 at a time, from the back. A lane does a short one alone; the warp does the others together.
  GP_INLINE void close_segments() const {
    for (i64 batch = first + ((last - first - 1) & -warp_lanes); batch >= first;
         batch -= warp_lanes) {
      const i64 segment = batch + lane_index();
      const bool is_mine = segment < last;
      auto [begin, end] = is_mine ? extent_of(segment) : Extent{};
      if (__any_sync(all_lanes, begin < 0)) return report_bad_offsets();

      Maybe<T> total = init_of(request);
      const bool has_parts = batch == first && shuffle(is_shared({begin, end}), 0);
      if (has_parts && lane_index() == 0) // `init` will go before the earlier parts
        begin = lesser(path.first_item(first, index), end), total.present = false;
      const bool is_short = end - begin <= short_segment;
#pragma unroll 4
      for (int k = 0; k < (is_short ? int(end - begin) : 0); k++)
        total.append(request.in.get(begin + k), request.op);
      for (u32 left = __ballot_sync(all_lanes, !is_short); left; left &= left - 1) {
        const int owner = trailing_zeros(left);
        const T whole = shuffle(fold(shuffle(begin, owner), shuffle(end, owner)), 0);
        if (lane_index() == owner) total.append(whole, request.op);
      }
      if (has_parts) prepend_earlier_parts(total);

      if (is_mine && total.present)
        request.out.set(segment, total.value);
      else if (is_mine)
        request.length.report(GP_EMPTY_SEGMENT, segment + 1);
    }
  }

private:
  static constexpr int short_segment = 32, longest_unshared = 512;
  // A warp waits for each segment that is not short about as long as for 1 << 9 items.
  static constexpr int end_cost_shift = 9;
  const Request &request;
  const SegmentPath<decltype(Request::segments)> path;
  const gp_plan &plan;
  u32 index;
  i64 first, last; // the segments from `first` up to `last` end in it

  static GP_INLINE u32 epoch() { return TileQueue::last_epoch(); }

  GP_INLINE Status<T> *statuses() const {
    return reinterpret_cast<Status<T> *>(plan.workspace + 1);
  }

  // {-1, -1} unless it lies on the path; the offset at fault may then be another segment's.
  GP_INLINE Extent extent_of(i64 segment) const {
    const i64 begin = request.segments.begin(segment), end = request.segments.end(segment);
    const bool is_valid = path.origin <= begin && begin <= end && end <= path.origin + path.items;
    return is_valid ? Extent{begin, end} : Extent{-1, -1};
  }

  GP_INLINE void report_bad_offsets() const {
    i64 segment = first + lane_index();
#pragma unroll 1
    while (segment < last && request.segments.check(segment + 1)) segment += warp_lanes;
  }

  GP_INLINE bool is_shared(Extent extent) const {
    const i64 size = extent.second - extent.first;
    return size > path.piece_length && size > longest_unshared;
  }

  GP_INLINE T fold(i64 begin, i64 end) const {
    return warp_fold<Tuning, true>(request.in, begin, end, request.op, request.aligned,
                                   end + 16 <= path.origin + path.items);
  }

  // For the first segment, which is lane 0's.
  GP_INLINE void prepend_earlier_parts(Maybe<T> &total) const {
    constexpr int window = warp_lanes * Tuning::look_back;
    Maybe<T> earlier = init_of(request);
#pragma unroll 1
    for (i64 from = path.piece_of(first, request.segments.begin(first)); from < index;
         from += window) {
      const T parts = fold_statuses<Tuning::look_back, T>(
          [&](int k) { return statuses() + from + k; }, int(lesser<i64>(index - from, window)),
          epoch(), request.op);
      if (lane_index() == 0) earlier.append(parts, request.op);
    }
    if (lane_index() == 0 && total.present) earlier.append(total.value, request.op);
    if (lane_index() == 0) total = earlier;
  }
};

template <class Tuning, class Request>
GP_INLINE void segmented_reduce(const Request &request, const gp_plan &plan) {
  TileQueue queue(plan.workspace, 0); // each block takes one ticket
  const Piece<Tuning, Request> piece(request, plan, queue);
  piece.publish_open_part();
  piece.close_segments();
}

} // namespace gpuprim
