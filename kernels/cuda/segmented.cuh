// The segmented reduction. Each warp takes an equal piece of the segments' path, and totals those
// that end in it. A segment longer than a piece is shared among all that it runs through.
//
// Offsets are checked as they are used. Bad ones can mislead the searches, but never out of range.
#pragma once

#include <gpuprim/chain.cuh>
#include <gpuprim/common/runs.hpp>
#include <gpuprim/common/segments.hpp>
#include <gpuprim/fold.cuh>

namespace gpuprim {

// Takes one step if the guess is right, and a few if it is near.
template <class Test>
GP_INLINE i64 partition_point_near(i64 guess, i64 low, i64 high, Test is_before) {
  constexpr int half = warp_lanes / 2;
  const auto probe = [&](int lane) {
    return guess + (lane < half ? -(1 << (half - 1 - lane)) : (1 << (lane - half)) - 1);
  };
  const i64 mine = probe(lane_index());
  const int before =
      count_ones(__ballot_sync(all_lanes, mine < low || (mine < high && is_before(mine))));
  if (before > 0) low = greater(low, probe(before - 1) + 1);
  if (before < warp_lanes) high = lesser(high, probe(before));
  return warp_partition_point(low, high, is_before);
}

template <class Path> GP_INLINE i64 ended_before(const Path &path, i64 piece) {
  const i64 start = path.start_of(piece), length = path.items + path.count;
  if (start == 0 || start == length) return start ? path.count : 0;
  return partition_point_near(i64(f32(start) * (f32(path.count) / f32(length))), 0, path.count,
                              [&](i64 segment) { return path.ends_before(segment, piece); });
}

// Whether all of a shared segment's pieces have come here; the warp then sees what they wrote.
// Their count is tagged with the epoch, and so need not start at zero.
GP_INLINE bool is_last_to_arrive(u64 *arrived, u32 epoch, i64 pieces) {
  bool is_last = false;
  if (lane_index() == 0) {
    atomicMax(arrived, u64(epoch) << 32);
    ptx::fence<ptx::device>();
    is_last = u32(atomicAdd(arrived, 1ULL)) == pieces - 1;
    if (is_last) ptx::fence<ptx::device>();
  }
  __syncwarp();
  return __any_sync(all_lanes, is_last);
}

// Lane 0 has the piece's `part` of a shared segment, and gets the whole if that is complete.
template <class Tuning, class T, class Path, class Op>
GP_INLINE bool share_segment(const gp_plan &plan, const Path &path, u32 epoch, i64 piece,
                             i64 segment, T &part, const Op &op) {
  const i64 opener = path.piece_of(segment, path.segments.begin(segment));
  const i64 closer = path.piece_of(segment, path.segments.end(segment) - 1);
  T *const open = static_cast<T *>(plan.segmented.open), *const closing =
                                                             open + plan.segmented.pieces;
  if (lane_index() == 0) (piece == closer ? closing[opener] : open[piece]) = part;
  u64 *const arrived = reinterpret_cast<u64 *>(plan.workspace + 1) + opener;
  if (!is_last_to_arrive(arrived, epoch, closer - opener + 1)) return false;
  part = warp_fold<OneRow<Tuning>>(Buffer<T>{open}, opener, closer, op, true);
  if (lane_index() == 0) part = op(part, closing[opener]);
  return true;
}

// The warp goes through its segments 32 at a time. A lane does a short one alone; the warp does the
// others together.
template <class Tuning, class Request>
GP_INLINE void segmented_reduce(const Request &request, const gp_plan &plan) {
  using T = ItemOf<decltype(request.in)>;
  constexpr int short_segment = 32, longest_unshared = 512;
  TileQueue queue(plan.workspace, 0); // for its epoch
  const SegmentPath path(request.segments, plan.segmented.pieces);
  const i64 piece = i64(blockIdx.x) * Span<Tuning>::warps + warp_index();
  const i64 first = ended_before(path, piece), last = ended_before(path, piece + 1);
  if (piece == 0 && path.count == 0) request.segments.get(0);
  queue.next();

  for (i64 batch = first; batch <= last; batch += warp_lanes) {
    const i64 segment = batch + lane_index();
    const bool exists = segment <= last && segment < path.count;
    auto [begin, end] =
        exists ? request.segments.get(segment + 1) : Extent{path.origin, path.origin};
    if (__any_sync(all_lanes, begin < 0)) return;
    const bool is_shared = end - begin > greater<i64>(path.piece_length, longest_unshared);
    bool is_mine = exists && (is_shared || segment < last) && begin >= path.origin &&
                   end <= path.origin + path.items;
    if (is_shared) {
      begin = path.first_item(segment, piece),
      end = lesser(end, path.first_item(segment, piece + 1));
      is_mine &= begin < end;
    }

    Maybe<T> total = init_of(request);
    const bool alone = !is_shared && end - begin <= short_segment;
    if (is_mine && alone) {
#pragma unroll 4
      for (int k = 0; k < int(end - begin); k++)
        total.append(request.in.get(begin + k), request.op);
    }
    for (u32 left = __ballot_sync(all_lanes, is_mine && !alone); left; left &= left - 1) {
      const int owner = 31 - leading_zeros(left & -left);
      T part = warp_fold<Tuning>(request.in, shuffle(begin, owner), shuffle(end, owner), request.op,
                                 request.aligned);
      const bool is_whole =
          !shuffle(is_shared, owner) ||
          share_segment<Tuning>(plan, path, queue.epoch, piece, batch + owner, part, request.op);
      part = shuffle(part, 0);
      if (lane_index() == owner && is_whole) total.append(part, request.op);
      if (lane_index() == owner) is_mine = is_whole;
    }
    if (is_mine && total.present)
      request.out.set(segment, total.value);
    else if (is_mine)
      request.length.report(GP_EMPTY_SEGMENT, segment + 1);
  }
}

} // namespace gpuprim
