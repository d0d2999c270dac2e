// The multiway merge sort, for many items with `less`. Each pass over memory merges GP_MERGE_WAYS
// sorted runs, and so does the work of three passes in pairs.
//
// 1. `sort_tiles` sorts each tile, which makes the first runs.
// 2. `split_merges` finds, for each tile of a pass's result, the stretch of each run that goes into
//    it. This is multisequence selection: merge path for more than two runs.
// 3. `merge_tiles` loads a tile's stretches, and merges them in pairs in shared memory.
//
// Steps 2 and 3 repeat until one run is left. A faulty `less` is reported, and loses no item.
#pragma once

#include <gpuprim/plan.h>
#include <gpuprim/tile/merge.cuh>

namespace gpuprim {

constexpr int ways = GP_MERGE_WAYS;
static_assert(ways == 8, "a group's votes are taken as a byte");

template <class Tuning, class Request>
GP_INLINE void sort_tiles(const Request &request, const gp_plan &plan) {
  using T = ItemOf<decltype(request.in)>;
  const i64 first = i64(blockIdx.x) * plan.multiway.tile_items, length = request.length.get();
  if (is_first_thread()) count_sort(request, GP_SORTED_BY_multiway);
  if (first >= length) return;
  MergeTile<Tuning, T> tile(int(lesser<i64>(length - first, plan.multiway.tile_items)));
  tile.load([&](int k) { return request.in.get(first + k); });
  if (!tile.sort(request.less) && threadIdx.x == 0) request.length.report(GP_BAD_ORDER);
  tile.store(Buffer<T>{static_cast<T *>(plan.multiway.to)}, first);
}

// Run number `way` of the merge that makes item `at` of the result. That merge starts at
// `merge_first`.
struct Way {
  i64 merge_first, begin, end;

  GP_INLINE Way(const gp_plan &plan, i64 length, i64 at, int way) {
    const i64 run = plan.multiway.run_length;
    merge_first = at - at % (ways * run);
    begin = lesser(merge_first + way * run, length);
    end = lesser(begin + run, length);
  }
};

// Gives where this lane's run stands once the merge has made `taken` items. A group of `ways` lanes
// works together, a lane a run.
//
// Each lane bids the last of its run's next `step` items. The least bid wins, and ties go to the
// earlier run. At most `step - 1` items of each other run come before that bid, so while over
// `ways * (step - 1)` items are left to take, all the winner's `step` are among them, and it moves
// past them. Otherwise the step is halved. Each turn moves exactly one lane, so the splits add up
// to `taken` whatever `less` says.
template <class T, class Less>
GP_INLINE i64 split_ways(const T *items, Way way, i64 taken, i64 step, const Less &less) {
  struct Bid {
    T item;
    int lane; // negative if there is no item
  };
  // A lane's next few bids are loaded together, so most turns wait for no memory.
  constexpr int depth = lesser<int>(divide_up<int>(32, sizeof(T)), 4);
  i64 split = way.begin;
  while (__any_sync(all_lanes, taken > 0)) {
    // A loop of halvings would do, but NVRTC 12.4 does not bring the lanes together after it.
    step = lesser(step, i64(1) << (63 - leading_zeros(u64(divide_up<i64>(taken, ways)) | 1)));
    T bids[depth] = {};
#pragma unroll
    for (int k = 0; k < depth; k++)
      if (split + (k + 1) * step <= way.end) bids[k] = items[split + (k + 1) * step - 1];

    for (int left = depth;;) {
      const u32 spent = __ballot_sync(all_lanes, left == 0) >> (lane_index() & -ways);
      const bool goes_on = taken > ways * (step - 1) && u8(spent) == 0;
      if (!__any_sync(all_lanes, goes_on)) break;
      Bid best{bids[0], goes_on && split + step <= way.end ? lane_index() : -1};
#pragma unroll
      for (int distance = 1; distance < ways; distance *= 2) { // a butterfly finds the least
        const Bid other = shuffle(best, lane_index() ^ distance);
        const bool is_earlier = !(lane_index() & distance);
        const Bid a = is_earlier ? best : other, b = is_earlier ? other : best;
        best = b.lane >= 0 && (a.lane < 0 || less(b.item, a.item)) ? b : a;
      }
      if (goes_on) taken -= step;
      // Lanes may disagree if `less` is faulty, so the first decides.
      const bool wins = shuffle(best.lane, lane_index() & -ways) == lane_index();
      split += wins ? step : 0, left -= wins;
#pragma unroll
      for (int k = 1; k < depth; k++) bids[k - 1] = wins ? bids[k] : bids[k - 1];
    }
  }
  return split;
}

// Each group of lanes finds where one tile's stretches begin, which is also where those of the tile
// before end. So a block's last group only supplies ends, and the next block repeats its work.
template <class Tuning, class Request>
GP_INLINE void split_merges(const Request &request, const gp_plan &plan) {
  using T = ItemOf<decltype(request.in)>;
  __shared__ i64 splits[Tuning::threads];
  const i64 tile = i64(blockIdx.x) * (Tuning::threads / ways - 1) + threadIdx.x / ways;
  const i64 length = request.length.get(), at = tile * plan.multiway.tile_items;
  const Way way(plan, length, at, threadIdx.x % ways);
  const i64 step = 1LL << (63 - leading_zeros(u64(plan.multiway.run_length)));
  splits[threadIdx.x] = split_ways(static_cast<T *>(plan.multiway.from), way,
                                   at < length ? at - way.merge_first : 0, step, request.less);
  __syncthreads();
  if (at >= length || threadIdx.x >= Tuning::threads - ways) return;

  const i64 merge_end = lesser(way.merge_first + ways * plan.multiway.run_length, length);
  const i64 begin = splits[threadIdx.x];
  const i64 end = at + plan.multiway.tile_items < merge_end ? splits[threadIdx.x + ways] : way.end;
  static_cast<Pair<i64, i64> *>(plan.multiway.stretches)[tile * ways + threadIdx.x % ways] = {begin,
                                                                                              end};
  if (begin <= end) return; // as it is unless `less` is faulty
  ptx::store<ptx::relaxed>(plan.multiway.disordered, 1U);
  request.length.report(GP_BAD_ORDER);
}

// Each run has a crew of whole warps to bring its items into the tile. Gives where they start
// there, and then the end. A barrier.
template <class Tuning, class T>
GP_INLINE const int *gather_runs(const gp_plan &plan, i64 first, int count, T *tile) {
  constexpr int crew = Tuning::threads / ways,
                rows = Tuning::items_per_thread + 2; // two spare, as runs give unequal shares
  static_assert(crew >= warp_lanes);
  __shared__ int starts[ways + 1];
  const int way = lane_index() % ways, mine = threadIdx.x / crew;
  auto stretch =
      static_cast<Pair<i64, i64> *>(plan.multiway.stretches)[i64(blockIdx.x) * ways + way];
  // Splits that contradict each other would lose items; a plain copy does not.
  if (*plan.multiway.disordered) stretch = {first, way == 0 ? first + count : first};
  const int size = int(stretch.second - stretch.first), end = warp_scan<ways>(size, Plus{}, way);
  if (threadIdx.x <= ways) starts[threadIdx.x] = threadIdx.x < ways ? end - size : count;

  const T *from = static_cast<T *>(plan.multiway.from) + shuffle(stretch.first, mine);
  from += threadIdx.x % crew;
  tile += shuffle(end - size, mine) + threadIdx.x % crew;
#pragma unroll 1
  for (int left = shuffle(size, mine) - threadIdx.x % crew; left > 0; left -= rows * crew) {
    T items[rows];
#pragma unroll
    for (int row = 0; row < rows; row++) items[row] = row * crew < left ? from[row * crew] : T{};
#pragma unroll
    for (int row = 0; row < rows; row++)
      if (row * crew < left) tile[row * crew] = items[row];
    from += rows * crew, tile += rows * crew;
  }
  __syncthreads();
  return starts;
}

template <class Tuning, class Request>
GP_INLINE void merge_tiles(const Request &request, const gp_plan &plan) {
  using T = ItemOf<decltype(request.in)>;
  const i64 first = i64(blockIdx.x) * plan.multiway.tile_items, length = request.length.get();
  if (first >= length) return;
  const int count = int(lesser<i64>(length - first, plan.multiway.tile_items));
  MergeTile<Tuning, T> tile(count);
  const int *starts = gather_runs<Tuning>(plan, first, count, tile.items());

  // Each round merges pairs of stretches side by side. Where two pairs meet, both need the thread
  // whose places lie across the boundary. So each pair's threads are shifted one further on than
  // the last pair's, and the host leaves threads spare for that.
  bool held = true;
#pragma unroll 1
  for (int width = 1; width < ways && starts[width] < count; width *= 2) {
    int place = tile.blocked(), left = 0;
#pragma unroll 1
    for (; left + 2 * width < ways && place > starts[left + 2 * width]; left += 2 * width)
      place -= Tuning::items_per_thread;
    held &= tile.merge(starts[left], starts[left + width], starts[left + 2 * width], place,
                       request.less);
  }
  if (!held && threadIdx.x == 0) request.length.report(GP_BAD_ORDER);
  tile.store(Buffer<T>{static_cast<T *>(plan.multiway.to)}, first);
}

} // namespace gpuprim
