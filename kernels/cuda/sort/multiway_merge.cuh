// The multiway merge sort, for many items with `less`. Each pass over memory merges GP_MERGE_WAYS
// sorted runs, and so does the work of three passes in pairs.
//
// 1. `sort_tiles` sorts tiles on chip, which makes the first runs.
// 2. `split_merges` finds, for each tile of a pass's result, the stretch of each run that goes into
//    it. This is multisequence selection: merge path for more than two runs.
// 3. `merge_tiles` loads a tile's stretches, and merges them in pairs in shared memory.
//
// Steps 2 and 3 repeat until one run is left. A faulty `less` loses no item, unless it answers
// differently for the same two; it is reported where it shows.
#pragma once

#include <gpuprim/plan.h>
#include <gpuprim/tile/merge.cuh>

namespace gpuprim {

constexpr int ways = GP_MERGE_WAYS, bids_a_run = warp_lanes / ways;

template <class Tuning, class Request>
GP_INLINE void sort_tiles(const Request &request, const gp_plan &plan) {
  using T = ItemOf<decltype(request.in)>;
  const i64 first = i64(blockIdx.x) * plan.multiway.run_length, length = request.length.get();
  if (is_first_thread()) count_sort(request, GP_SORTED_BY_multiway);
  if (blockIdx.x == 0 && threadIdx.x < GP_MOST_MERGE_PASSES)
    plan.multiway.disordered[threadIdx.x] = 0;
  if (first >= length) return;
  MergeTile<Tuning, T> tile(int(lesser<i64>(length - first, plan.multiway.run_length)));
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

// Gives where this lane's run stands once the merge has made `taken` more items. A warp works
// together, with `bids_a_run` neighbouring lanes to a run.
//
// A run bids the last of its next `step` items. The least bid wins, and ties go to the earlier run.
// At most `step - 1` items of each other run come before that bid, so while over
// `ways * (step - 1)` items are left to take, all the winner's `step` are among them, and it moves
// past them. Otherwise the step is halved.
//
// Each lane holds one of its run's next bids, and finds its rank among all. That settles many turns
// at once: all until some run has no bid left in the warp.
template <class T, class Less>
GP_INLINE i64 split_ways(const T *items, const Way &way, i64 split, i64 taken, T *bids,
                         const Less &less) {
  constexpr u32 of_one_run = (1U << bids_a_run) - 1,
                last_bids = all_lanes / of_one_run << (bids_a_run - 1);
  while (taken > 0) {
    const int step_log2 = 63 - leading_zeros(u64(divide_up<i64>(taken, ways)));
    const i64 step = i64(1) << step_log2, end = split + (lane_index() % bids_a_run + 1) * step;
    const T own = items[end <= way.end ? end - 1 : way.merge_first];
    const u32 bidders = __ballot_sync(all_lanes, end <= way.end);
    __syncwarp();
    bids[lane_index()] = own;
    __syncwarp();
    u32 before = 0;
#pragma unroll
    for (int lane = 0; lane < warp_lanes; lane++) {
      const bool is_earlier = lane < lane_index();
      const T other = bids[lane];
      before |=
          u32(is_earlier != less(choose(is_earlier, own, other), choose(is_earlier, other, own)))
          << lane;
    }
    before &= bidders;

    const int turns = int((taken - ways * (step - 1) + step - 1) >> step_log2);
    u32 winners =
        bidders & __ballot_sync(all_lanes, count_ones(before) < turns && !(before & last_bids));
    // The splits must add up to `taken` whatever `less` says.
    if (winners == 0 || count_ones(winners) > turns) winners = bidders & -bidders;
    taken -= count_ones(winners) * step;
    split += count_ones(winners >> (lane_index() & -bids_a_run) & of_one_run) * step;
  }
  return split;
}

// A warp searches whole runs for where its first tile's stretches begin, and takes a short search
// from there for each further tile. Its last tile ends where the next warp's first begins. So a
// block's last warp only supplies ends, and the next block repeats its work.
template <class Tuning, class Request>
GP_INLINE void split_merges(const Request &request, const gp_plan &plan) {
  using T = ItemOf<decltype(request.in)>;
  constexpr int warps = Span<Tuning>::warps;
  __shared__ T bids[warps][warp_lanes];
  __shared__ i64 splits[warps][ways];
  const int run = lane_index() / bids_a_run, tile_items = plan.multiway.tile_items;
  const bool tells = lane_index() % bids_a_run == 0;
  const auto advance = [&](const Way &way, i64 split, i64 taken) {
    return split_ways(static_cast<T *>(plan.multiway.from), way, split, taken, bids[warp_index()],
                      request.less);
  };
  i64 tile = (i64(blockIdx.x) * (warps - 1) + warp_index()) * plan.multiway.tiles_a_warp;
  i64 at = tile * tile_items;
  const i64 length = request.length.get();
  Way way(plan, length, at, run);
  i64 begin = advance(way, way.begin, at < length ? at - way.merge_first : 0);
  if (tells) splits[warp_index()][run] = begin;
  __syncthreads();
  if (warp_index() == warps - 1) return;

#pragma unroll 1
  for (int left = plan.multiway.tiles_a_warp; left > 0 && at < length; left--, tile++) {
    at += tile_items;
    const bool ends_merge = at >= lesser(way.merge_first + ways * plan.multiway.run_length, length);
    const i64 end = ends_merge  ? way.end
                    : left == 1 ? splits[warp_index() + 1][run]
                                : advance(way, begin, tile_items);
    if (tells)
      static_cast<Pair<i64, i64> *>(plan.multiway.stretches)[tile * ways + run] = {begin, end};
    if (tells && begin > end) { // `less` is faulty
      ptx::store<ptx::relaxed>(plan.multiway.disordered, 1U);
      request.length.report(GP_BAD_ORDER);
    }
    if (ends_merge) way = Way(plan, length, at, run);
    begin = ends_merge ? way.begin : end;
  }
}

// Brings each run's stretch into the tile. Gives where they start there, and then the end.
// Barriers.
template <class Tuning, class T>
GP_INLINE const int *gather_runs(const gp_plan &plan, i64 first, MergeTile<Tuning, T> &tile) {
  __shared__ int starts[ways + 1];
  __shared__ i64 shifts[ways]; // from a place in the tile to one in its run
  if (warp_index() == 0) {
    const int way = lane_index() % ways;
    auto stretch =
        static_cast<Pair<i64, i64> *>(plan.multiway.stretches)[i64(blockIdx.x) * ways + way];
    // Splits that contradict each other would lose items; a plain copy does not.
    if (*plan.multiway.disordered) stretch = {first, way == 0 ? first + tile.size() : first};
    const int size = int(stretch.second - stretch.first),
              start = warp_scan<ways>(size, Plus{}, way) - size;
    if (lane_index() < ways) starts[way] = start, shifts[way] = stretch.first - start;
    if (lane_index() == ways) starts[ways] = tile.size();
  }
  __syncthreads();

  const Buffer<T> from{static_cast<T *>(plan.multiway.from)};
  if constexpr (loads_async<Buffer<T>>) {
#pragma unroll 1
    for (int way = 0; way < ways; way++) {
      const Buffer<T> shifted{from.data + shifts[way]};
#pragma unroll 1
      for (int k = starts[way] + threadIdx.x, end = starts[way + 1]; k < end; k += Tuning::threads)
        load_async(shifted, k, tile.items() + k);
    }
    await_copies();
  } else {
    // Each warp fills a share of the tile, which few of the stretches reach into.
    constexpr int share = Span<Tuning>::capacity, rows = lesser(+Tuning::items_per_thread, 12);
#pragma unroll 1
    for (int way = 0; way < ways; way++) {
      const int begin = greater(starts[way], warp_index() * share),
                end = lesser(starts[way + 1], (warp_index() + 1) * share);
#pragma unroll 1
      for (int k = begin + lane_index(); k < end; k += rows * warp_lanes) {
        T items[rows];
        load_vector(from, shifts[way] + k, items, Striped{end - 1 - k});
        store_vector(Buffer<T>{tile.items()}, k, items, Striped{end - 1 - k});
      }
    }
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
  const int *starts = gather_runs(plan, first, tile);

  // Where keys repeat or were in order, the stretches often follow on from each other.
  const int meet = starts[lane_index() % ways];
  const bool is_mixed = __syncthreads_or(0 < meet && meet < count &&
                                         request.less(tile.items()[meet], tile.items()[meet - 1]));

  // Each round merges pairs of stretches side by side. Where two pairs meet, both need the thread
  // whose places lie across the boundary. So each pair's threads are shifted one further on than
  // the last pair's, and the host leaves threads spare for that.
  bool held = true;
#pragma unroll 1
  for (int width = 1; is_mixed && width < ways && starts[width] < count; width *= 2) {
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
