// The sort of segments, by number or with `less`: a merge sort, where a tile is not enough.
//
// 1. `cut_segments`: the items are cut into windows, shorter than a tile.
// 2. `sort_windows`: a block sorts on chip the segments that begin in its window. A segment too
//    long for a tile is cut into chunks, and the block sorts those that begin in its window.
// 3. `merge_chunks`: rounds of merge-path merges (algorithms/merge.cuh) join the chunks in pairs.
//    The rounds are phases of one launch, and each moves only the segments that still need it.
//
// The chunks of narrow numbers are left to segmented_radix.cuh, in place of steps 2 and 3.
#pragma once

#include <gpuprim/algorithms/merge.cuh>
#include <gpuprim/sort/tile_sort.cuh>
#include <gpuprim/sort/windows.cuh>
#include <gpuprim/tile/segment_map.cuh>
#include <gpuprim/tile/segment_sort.cuh>

namespace gpuprim {

// Checks the offsets, finds what crosses the start of each window, and notes the most rounds that
// any of those needs.
template <class Tuning, class Request>
GP_INLINE void cut_segments(const Request &request, const gp_plan &plan) {
  constexpr int bad_offsets = 0; // flag k above it: a segment needs k rounds
  u32 *const flags = plan.workspace->flags;
  const auto &segments = request.segments;
  const i64 length = request.length.get(), count = segments.count();
  const u32 windows = Window::count(plan, length);
#pragma unroll 1
  for (u32 window = warp_index() * gridDim.x + blockIdx.x; window <= windows;
       window += Span<Tuning>::warps * gridDim.x) {
    const Cut cut =
        segments.cut_at(lesser(i64(window) * plan.merge.window, length), 0, count, WarpSearch{});
    if (lane_index() > 0) continue;
    static_cast<Cut *>(plan.merge.cuts)[window] = cut;
    if (const int rounds = rounds_for(cut, plan))
      ptx::store<ptx::relaxed>(flags + lesser(rounds, warp_lanes - 1), 1U);
  }
  if (segments.longest_of(i64(blockIdx.x) * Tuning::threads + threadIdx.x, count + 1,
                          gridDim.x * Tuning::threads) == ~0ULL)
    ptx::store<ptx::relaxed>(flags + bad_offsets, 1U);

  if (!is_last_block(plan.workspace) || warp_index() > 0) return;
  const u32 raised = __ballot_sync(all_lanes, flags[lane_index()]);
  flags[lane_index()] = 0;
  if (lane_index() > 0) return;
  *plan.merge.rounds = raised & 1 << bad_offsets ? -1 : 31 - leading_zeros(raised | 1);
  count_sort(request, GP_SORTED_BY_segments);
}

// The segments from `low` up to `high` begin in the part's window. Barriers.
template <class Tuning, class Request>
GP_INLINE void sort_part(const Request &request, const gp_plan &plan, const Chunk &part, i64 low,
                         i64 high) {
  const Sorting<Request> sorting{request};
  const auto &in = sorting.in();
  const auto home = part.home(sorting, plan, 0);
  auto tile = empty_tile<Tuning>(sorting, int(part.end - part.first));
  if constexpr (Sorting<Request>::by_number) {
    constexpr int longest_short = 16;
    tile.start_load(in.keys, in.values, in.origin, part.first);
    const SegmentMap<Tuning> map(tile.size());
    const bool has_long =
        map.mark(request.segments, part.first, greater<i64>(low - 1, 0), high, longest_short);
    tile.await_load();
    if (has_long)
      tile.sort_into(map, home.from(part.first));
    else
      tile.sort_short_into(map, home.from(part.first));
  } else {
    tile.load([&](int k) { return in.get(part.first + k); });
    if (!sort_segments<Tuning>(request, tile, part.first, low, high) && threadIdx.x == 0)
      request.length.report(GP_BAD_ORDER);
    tile.store(home, part.first);
  }
  __syncthreads();
}

template <class Tuning, class From, class To>
GP_INLINE void copy_stretch(const From &from, const To &to, i64 first, i64 end) {
#pragma unroll 1
  for (i64 i = first + threadIdx.x; i < end; i += Tuning::threads) to.set(i, from.get(i));
}

template <class Tuning, class Request>
GP_INLINE void sort_windows(const Request &request, const gp_plan &plan) {
  const Sorting<Request> sorting{request};
  // Shared memory spares registers. Items outside `extent` are copied, as all are if the offsets
  // are bad.
  __shared__ i64 length;
  __shared__ Extent extent;
  if (threadIdx.x == 0) {
    length = request.length.get();
    extent = *plan.merge.rounds < 0 ? Extent{} : request.segments.extent();
  }
  __syncthreads();

  for (TileQueue queue(plan.workspace, Window::count(plan, length)); queue.next();) {
    const u32 index = queue.tile;
#pragma unroll 1
    for (int k = 0; k < 3 && extent.first < extent.second; k++) {
      const Window window(plan, index);
      const Chunk part = window.part(k, extent);
      if (part.first < part.end && (part.rounds == 0 || !plan.merge.digit_counts))
        sort_part<Tuning>(request, plan, part, window.entering.next, window.leaving.next);
    }
    queue.request();
    const i64 first = i64(index) * plan.merge.window,
              end = lesser(first + plan.merge.window, length);
#pragma unroll 1
    for (int side = 0; side < 2; side++)
      copy_stretch<Tuning>(sorting.in(), sorting.out(),
                           side ? greater(first, extent.second) : first,
                           side ? end : lesser(end, extent.first));
    __syncthreads(); // before the next ticket replaces this one
  }
}

template <class Tuning, class Request>
GP_INLINE void merge_chunks(const Request &request, const gp_plan &plan) {
  using Home = typename Sorting<Request>::Home;
  if (*plan.merge.rounds <= 0) return;
  const Sorting<Request> sorting{request};
  __shared__ u32 windows; // which spares a register
  if (threadIdx.x == 0) windows = Window::count(plan, request.length.get());
  __syncthreads();
  const auto chunk_at = [&](u32 window, int slot) { return Window(plan, window).chunk(slot); };
  Phases phases(plan.workspace);
#pragma unroll 1
  for (int round = 0; round < *plan.merge.rounds; round++) {
    const auto merging_at = [&](u32 window, int slot) {
      const Chunk chunk = chunk_at(window, slot);
      const i64 run = i64(plan.merge.chunk) << round;
      const u32 merged = 2 * windows_in_a_chunk(plan) << round;
      const i64 taken = i64(chunk.windows_before & (merged - 1)) * plan.merge.window;
      const i64 first = chunk.first - taken, middle = lesser(first + run, chunk.segment.end);
      const Home from = chunk.home(sorting, plan, round);
      return Merging<Home, Home, Home, true>{from,
                                             from,
                                             chunk.home(sorting, plan, round + 1),
                                             first,
                                             middle - first,
                                             middle,
                                             lesser(run, chunk.segment.end - middle),
                                             first,
                                             taken,
                                             round < chunk.rounds ? int(chunk.end - chunk.first)
                                                                  : 0};
    };
    if (merge_round<Tuning, 2>(plan, phases, round, windows, sorting.less(), merging_at)) continue;

    if (threadIdx.x == 0) request.length.report(GP_BAD_ORDER);
#pragma unroll 1
    for (u32 k = blockIdx.x; k < 2 * windows; k += gridDim.x) {
      const Chunk chunk = chunk_at(k / 2, k % 2);
      if (round < chunk.rounds)
        copy_stretch<Tuning>(chunk.home(sorting, plan, round), sorting.out(), chunk.first,
                             chunk.end);
    }
    break;
  }
  phases.finish();
}

} // namespace gpuprim
