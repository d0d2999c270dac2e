// The sort of segments, by number or with `less`: a merge sort, where a tile is not enough.
//
// 1. `cut_segments`: the items are cut into windows, shorter than a tile.
// 2. `sort_windows`: a block sorts on chip the segments that begin in its window. A segment too
//    long for a tile is cut into chunks, and the block sorts those that begin in its window.
// 3. `merge_chunks`: rounds of merge-path merges (algorithms/merge.cuh) join the chunks in pairs.
//    The rounds are phases of one launch, and each moves only the segments that still need it.
#pragma once

#include <gpuprim/algorithms/merge.cuh>
#include <gpuprim/sort/tile_sort.cuh>
#include <gpuprim/tile/segment_map.cuh>
#include <gpuprim/tile/segment_sort.cuh>

namespace gpuprim {

// Items that are sorted together. Unless they are a chunk, they need no rounds of merging.
struct Chunk {
  i64 first, end;
  Cut segment;
  int rounds;
  u32 windows_before; // it, in its segment

  // Rounds alternate between the two homes, and end in the output.
  template <class By> GP_INLINE auto home(const By &sorting, const gp_plan &plan, int round) const {
    return (rounds - round) % 2 ? By::spare(plan) : sorting.out();
  }
};

GP_INLINE int rounds_for(const Cut &segment, const gp_plan &plan) {
  const i64 size = segment.end - segment.begin;
  if (size <= plan.merge.capacity) return 0;
  // The top bits tell the answer to within one.
  const int rounds = leading_zeros(u64(plan.merge.chunk)) - leading_zeros(u64(size));
  return rounds + (i64(plan.merge.chunk) << rounds < size);
}

GP_INLINE u32 windows_in_a_chunk(const gp_plan &plan) {
  return 1U << (leading_zeros(u32(plan.merge.window)) - leading_zeros(u32(plan.merge.chunk)));
}

struct Window {
  const gp_plan &plan;
  u32 index;
  i64 first;
  Cut entering, leaving; // the segments that cross its ends

  GP_INLINE Window(const gp_plan &plan, u32 index)
      : plan(plan), index(index), first(i64(index) * plan.merge.window),
        entering(static_cast<const Cut *>(plan.merge.cuts)[index]),
        leaving(static_cast<const Cut *>(plan.merge.cuts)[index + 1]) {}

  static GP_INLINE u32 count(const gp_plan &plan, i64 length) {
    return u32(divide_up<i64>(length, plan.merge.window));
  }

  // The chunk of a long segment that begins here. It may be empty.
  GP_INLINE Chunk chunk(bool of_leaving) const {
    const Cut segment = of_leaving ? leaving : entering;
    const int rounds = rounds_for(segment, plan);
    if (rounds == 0 || (of_leaving && segment.begin < first)) return {};
    const u32 later = index - u32(segment.begin / plan.merge.window); // than its first window
    if (later & (windows_in_a_chunk(plan) - 1)) return {};
    const i64 begin = segment.begin + i64(later) * plan.merge.window;
    return {begin, lesser(begin + plan.merge.chunk, segment.end), segment, rounds, later};
  }

  // Parts 0 and 2 are those chunks. Part 1 is the whole segments that fit a tile together; if the
  // last does not, it is part 2.
  GP_INLINE Chunk part(int k, const Extent &extent) const {
    if (k == 0 || (k == 2 && rounds_for(leaving, plan) > 0)) return chunk(k == 2);
    if (leaving.begin < first) return {};
    const i64 begin = greater(entering.end, extent.first);
    const i64 middle = leaving.end - begin <= plan.merge.capacity ? leaving.end : leaving.begin;
    if (k == 1) return {begin, lesser(middle, extent.second)};
    return {middle, leaving.end};
  }
};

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
      if (part.first < part.end)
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
