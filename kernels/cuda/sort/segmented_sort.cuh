// The sort of segments, by number or with `less`: a merge sort, where a tile is not enough.
//
// 1. `cut_segments`: the items are cut into windows, shorter than a tile.
// 2. `sort_windows`: a block sorts on chip the segments that begin in its window. A segment too
//    long for a tile is cut into chunks, and the block sorts those that begin in its window.
// 3. `merge_chunks`: rounds of merge-path merges (algorithms/merge.cuh) join the chunks in pairs.
//    The rounds are phases of one launch, and each moves only the segments that still need it.
//
// With few items and offsets, steps 1 and 2 are one launch. Where passes by digit beat the rounds,
// the chunks are left to segmented_radix.cuh, in place of steps 2 and 3.
#pragma once

#include <gpuprim/algorithms/merge.cuh>
#include <gpuprim/sort/part_sort.cuh>
#include <gpuprim/tile/segment_search.cuh>

namespace gpuprim {

// What crosses the start of a window. A warp works together.
template <class Segments>
GP_INLINE Cut find_cut(const Segments &segments, i64 length, const gp_plan &plan, u32 window) {
  const i64 place = lesser(i64(window) * plan.merge.window, length);
  return segments.cut_before(place, first_segment_from(segments, {0, length}, place));
}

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
    const Cut cut = find_cut(segments, length, plan, window);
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

template <class Tuning, class From, class To>
GP_INLINE void copy_stretch(const From &from, const To &to, i64 first, i64 end) {
#pragma unroll 1
  for (i64 i = first + threadIdx.x; i < end; i += Tuning::threads) to.set(i, from.get(i));
}

// `cuts` are those of the window's two ends. Items outside `extent` are copied, as all are if the
// offsets are bad.
template <class Tuning, int longest_tiny, class Request, class Meanwhile>
GP_INLINE void sort_window(const Request &request, const gp_plan &plan, u32 index, const Cut *cuts,
                           const i64 &length, const Extent &extent, Meanwhile meanwhile) {
  const Sorting<Request> sorting{request};
#pragma unroll 1
  for (int k = 0; k < 3 && extent.first < extent.second; k++) {
    const Window window(plan, index, cuts);
    const Chunk part = window.part(k, extent);
    if (part.first >= part.end || (part.rounds > 0 && plan.merge.digit_counts)) continue;
    sort_part<Tuning, longest_tiny>(sorting, plan, part, greater<i64>(window.entering.next - 1, 0),
                                    window.leaving.next);
    __syncthreads();
  }
  meanwhile();
  const i64 first = i64(index) * plan.merge.window, end = lesser(first + plan.merge.window, length);
#pragma unroll 1
  for (int side = 0; side < 2; side++)
    copy_stretch<Tuning>(sorting.in(), sorting.out(), side ? greater(first, extent.second) : first,
                         side ? end : lesser(end, extent.first));
}

template <class Tuning, int longest_tiny = 0, class Request>
GP_INLINE void sort_windows(const Request &request, const gp_plan &plan) {
  __shared__ i64 length; // shared memory spares registers
  __shared__ Extent extent;
  if (threadIdx.x == 0) {
    length = request.length.get();
    extent = *plan.merge.rounds < 0 ? Extent{} : request.segments.extent();
  }
  __syncthreads();
  const Cut *const cuts = static_cast<Cut *>(plan.merge.cuts);
  for (TileQueue queue(plan.workspace, Window::count(plan, length)); queue.next();) {
    sort_window<Tuning, longest_tiny>(request, plan, queue.tile, cuts + queue.tile, length, extent,
                                      [&] { queue.request(); });
    __syncthreads(); // before the next ticket replaces this one
  }
}

// For numbers whose segments are tiny on average. Others would not repay the time to compile it.
template <class Tuning, class Request>
GP_INLINE void sort_tiny_windows(const Request &request, const gp_plan &plan) {
  sort_windows<Tuning, GP_LONGEST_TINY_SEGMENT>(request, plan);
}

// Steps 1 and 2, for a block to each window and so few offsets that each block can check them all.
template <class Tuning, class Request>
GP_INLINE void cut_and_sort_windows(const Request &request, const gp_plan &plan) {
  __shared__ i64 length;
  __shared__ Extent extent;
  __shared__ Cut cuts[2];
  static_assert(Span<Tuning>::warps >= 2); // one for each
  const auto &segments = request.segments;
  if (warp_index() < 2) {
    const Cut cut = find_cut(segments, request.length.get(), plan, blockIdx.x + warp_index());
    if (lane_index() == 0) cuts[warp_index()] = cut;
    if (lane_index() == 0 && (warp_index() == 1 || blockIdx.x == 0))
      static_cast<Cut *>(plan.merge.cuts)[blockIdx.x + warp_index()] = cut;
  }
  const u64 longest = block_total<Tuning::threads>(
      segments.longest_of(Tuning::threads - 1 - threadIdx.x, segments.count() + 1, Tuning::threads),
      [](u64 a, u64 b) { return greater(a, b); });
  if (threadIdx.x == 0) {
    length = request.length.get();
    extent = longest == ~0ULL ? Extent{} : segments.extent();
  }
  if (is_first_thread()) {
    *plan.merge.rounds = longest == ~0ULL ? -1 : rounds_for({0, i64(longest)}, plan);
    count_sort(request, GP_SORTED_BY_segments);
  }
  __syncthreads();
  sort_window<Tuning, 0>(request, plan, blockIdx.x, cuts, length, extent, [] {});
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
