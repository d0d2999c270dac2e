// The merge sort, in one launch.
//
// 1. Each block sorts a tile in shared memory.
// 2. Rounds of merge-path merges (algorithms/merge.cuh) join the sorted runs in pairs.
//
// The rounds are phases of one launch, where it is usual to launch each. In a segmented sort, a
// merge moves only the segment that crosses its middle.
#pragma once

#include <gpuprim/algorithms/merge.cuh>
#include <gpuprim/tile/segment_sort.cuh>

namespace gpuprim {

enum MergeSortFlag { bad_offsets, long_segment, bad_order }; // the last, and one more each round

// Checks the offsets, and notes what crosses the start of each tile.
template <class Tuning, class Request>
GP_INLINE void check_segments(const Request &request, const gp_plan &plan, Phases &phases,
                              u32 tiles, int tile_items, int longest_short) {
  constexpr int warps = Tuning::threads / warp_lanes, checks = 16 * Tuning::threads;
  const auto &segments = request.segments;
  const i64 count = segments.count();
  const u32 searches = tiles / warps + 1;
  phases.run(searches + u32(count / checks) + 1, [&](u32 task) {
    phases.request();
    if (task < searches) {
      const u32 tile = lesser(task * warps + warp_index(), tiles);
      const i64 place = lesser(i64(tile) * tile_items, request.length.get());
      const Cut cut = segments.cut_at(place, 0, count, WarpSearch{});
      if (lane_index() == 0 && tile == task * warps + warp_index())
        static_cast<Cut *>(plan.merge.cuts)[tile] = cut;
      return;
    }
    const i64 first = i64(task - searches) * checks;
    const u64 longest = segments.longest_of(first + threadIdx.x, lesser(first + checks, count + 1),
                                            Tuning::threads);
    if (longest > u64(longest_short)) phases.raise(i64(longest) < 0 ? bad_offsets : long_segment);
  });
}

template <class Tuning, class Request>
GP_INLINE void merge_sort(const Request &request, const gp_plan &plan) {
  using T = ItemOf<decltype(request.in)>;
  constexpr int capacity = Tuning::threads * Tuning::items_per_thread;
  const i64 length = request.length.get();
  // If all segments are short, a tile takes those that start in it, and nothing is left to merge.
  const int room = Request::segmented && length > capacity ? capacity / GP_SEGMENT_ROOM : 0;
  const int tile_items = capacity - room;
  const u32 tiles = u32(divide_up<i64>(length, tile_items));
  const Cut *const cuts = static_cast<Cut *>(plan.merge.cuts);
  Phases phases(plan.workspace);

  bool is_valid = true, is_whole = false;
  if constexpr (Request::segmented) {
    check_segments<Tuning>(request, plan, phases, tiles, tile_items, room);
    is_valid = !phases.is_raised(bad_offsets);
    is_whole = !phases.is_raised(long_segment);
  }
  if (is_first_thread())
    count_sort(request, is_whole ? GP_SORTED_BY_whole_segments : GP_SORTED_BY_merge_sort);
  const int rounds = is_valid && !is_whole && tiles > 1 ? 32 - leading_zeros(tiles - 1) : 0;
  const auto home = [&](int round) {
    return Buffer<T>{(rounds - round) % 2 ? static_cast<T *>(plan.merge.spare) : request.out.data};
  };

  phases.run(tiles, [&](u32 index) {
    phases.request();
    i64 first = i64(index) * tile_items, end = lesser(first + tile_items, length);
    if (is_valid && is_whole) first = cuts[index].end, end = cuts[index + 1].end;
    MergeTile<Tuning, T> tile(int(end - first));
    tile.load([&](int k) { return request.in.get(first + k); });
    bool held = true;
    if constexpr (!Request::segmented)
      held = tile.sort(request.less);
    else if (is_valid)
      held = sort_segments<Tuning>(request, tile, first, cuts[index].next, cuts[index + 1].next);
    if (!held && threadIdx.x == 0) request.length.report(GP_BAD_ORDER);
    tile.store(home(0), first);
  });

#pragma unroll 1
  for (int round = 0; round < rounds; round++) {
    const auto merging_at = [&](u32 tile) {
      const u32 first_tile = tile & -(2U << round), middle_tile = first_tile + (1U << round);
      const i64 first = i64(first_tile) * tile_items, run = i64(tile_items) << round;
      const i64 middle = lesser(first + run, length), end = lesser(middle + run, length);
      const Cut cut = Request::segmented ? cuts[lesser(middle_tile, tiles)] : Cut{first, end};
      return Merging<Buffer<T>, Buffer<T>, Buffer<T>>{{home(round).data + first},
                                                      {home(round).data + middle},
                                                      home(round + 1),
                                                      first,
                                                      middle - first,
                                                      end - middle,
                                                      greater(cut.begin, first) - first,
                                                      lesser(cut.end, end) - middle};
    };
    if (merge_round<Tuning>(request, plan, phases, bad_order + round, length, tile_items,
                            merging_at))
      continue;
    copy_phase<Tuning>(phases, request.out, length, [&](i64 i) { return home(round).get(i); });
    break;
  }
  phases.finish();
}

} // namespace gpuprim
