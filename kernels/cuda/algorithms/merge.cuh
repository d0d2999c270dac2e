// The merge-path merge of two sorted sequences.
//
// 1. The result is cut into equal tiles. A search along each cut's diagonal finds its split: how
//    many of the items before the cut come from the first sequence.
// 2. A block loads the two stretches between its splits, and merges them in shared memory, where
//    each thread finds its own split in the same way.
//
// Unlike the usual merge, it notices splits that contradict each other, as a faulty `less` or
// unsorted input can make them, and reports that before an item is lost.
#pragma once

#include <gpuprim/grid/phases.cuh>
#include <gpuprim/tile/merge.cuh>
#include <gpuprim/tile/prefetch.cuh>

namespace gpuprim {

// One tile of a merge whose result begins at item `first` of `out`. The tile makes `count` items,
// after `taken` others.
template <class A, class B, class Out, bool one_view> struct Merging {
  static constexpr bool is_one_view = one_view; // `a` and `b` are the same
  A a;
  B b;
  Out out;
  i64 a_first, a_count, b_first, b_count, first, taken;
  int count;

  // How many of the result's first `made` items come from `a`.
  template <class Less, class Search>
  GP_INLINE i64 split(i64 made, const Less &less, Search search) const {
    return merge_split([&](i64 k) { return a.get(a_first + k); }, a_count,
                       [&](i64 k) { return b.get(b_first + k); }, b_count, made, less, search);
  }
};

// For splits that are a multiple of `step` items apart. It looks only at such multiples at first,
// so all searches read the same few items of both sequences, which then stay in the cache.
template <int step> struct CoarseToFine {
  template <class Test> GP_INLINE i64 operator()(i64 low, i64 high, Test is_before) const {
    const i64 coarse = step * partition_point(divide_up<i64>(low, step), divide_up<i64>(high, step),
                                              [&](i64 k) { return is_before(k * step); });
    return partition_point(greater(low, coarse - step + 1), lesser(high, coarse), is_before);
  }
};

// A phase that calls `find(k)` for each k below `count`, spread over all multiprocessors.
template <class Tuning, class Find>
GP_INLINE void find_splits(Phases &phases, u32 count, Find find) {
  const u32 each = lesser<u32>(count / gridDim.x + 1, Tuning::threads);
  phases.run(divide_up(count, each), [&](u32 share) {
    const u32 k = share * each + threadIdx.x;
    if (threadIdx.x < each && k < count) find(k);
  });
}

// `splits` is null, or holds those of the tile's two ends `apart` from each other. Gives whether
// the order held. Barriers.
template <class Tuning, class Describe, class Less>
GP_INLINE bool merge_tile(Describe describe, const i64 *splits, int apart, const Less &less) {
  const auto in = describe();
  if (in.count <= 0) return true;
  __shared__ i64 a_ends[2];
  for (int end = warp_index(); end < 2; end += Tuning::threads / warp_lanes) {
    const i64 made = in.taken + end * in.count;
    const i64 split = !splits                           ? in.split(made, less, WarpSearch{})
                      : made == in.a_count + in.b_count ? in.a_count
                                                        : splits[end * apart];
    if (lane_index() == 0) a_ends[end] = split;
  }
  __syncthreads();
  if (u64(a_ends[1] - a_ends[0]) > u64(in.count)) return false;

  const int from_a = int(a_ends[1] - a_ends[0]);
  const i64 a_at = in.a_first + a_ends[0], b_at = in.b_first + in.taken - a_ends[1];
  MergeTile<Tuning, ItemOf<decltype(in.a)>> tile(in.count);
  if constexpr (decltype(in)::is_one_view)
    tile.load([&](int k) { return in.a.get((k < from_a ? a_at : b_at) + k); });
  else
    tile.load(in.a, a_at, from_a, in.b, b_at + from_a);
  const bool held = tile.merge(0, from_a, in.count, tile.blocked(), less);
  const auto again = describe(); // which spares registers during the merge
  tile.store(again.out, again.first + again.taken);
  return held;
}

// `splits` holds those of the tile's two ends.
template <class Tuning, class Tile>
GP_INLINE void prefetch_tile(const Tile &in, const i64 *splits) {
  const u64 from_a = splits[1] - splits[0];
  if (from_a > u64(in.count)) return;
  prefetch_items<Tuning>(in.a, in.a_first + splits[0], u32(from_a));
  prefetch_items<Tuning>(in.b, in.b_first + in.taken - splits[0], u32(in.count - from_a));
}

// Each task has `slots` tiles, some perhaps empty; `merging_at(task, slot)` describes one. A merge
// goes on in the next task's first. Gives whether the order held. If not, items may be missing from
// the result, but none from the inputs.
template <class Tuning, int slots, class Less, class MergingAt>
GP_INLINE bool merge_round(const gp_plan &plan, Phases &phases, int flag, u32 tasks,
                           const Less &less, MergingAt merging_at) {
  // A warp's search is quick, but reads too much for every tile of a long merge to make its own.
  i64 *const splits = plan.merge.splits;
  if (splits)
    find_splits<Tuning>(phases, tasks, [&](u32 task) {
      const CoarseToFine<Span<Tuning>::tile_items> search;
#pragma unroll 1
      for (int slot = 0; slot < slots; slot++) {
        const auto in = merging_at(task, slot);
        if (in.count > 0) splits[task * slots + slot] = in.split(in.taken, less, search);
      }
    });

  phases.run(tasks, [&](u32 task) {
    phases.request();
    // Wide items leave room for so few blocks that the memory would often be idle.
    if constexpr (slots == 1 && sizeof(ItemOf<decltype(merging_at(0, 0).a)>) > 8)
      if (const u32 later = task + gridDim.x / 4; splits && later + 1 < tasks)
        prefetch_tile<Tuning>(merging_at(later, 0), splits + later);
#pragma unroll 1
    for (int slot = 0; slot < slots; slot++) {
      if (slot > 0) __syncthreads();
      if (!merge_tile<Tuning>([&] { return merging_at(task, slot); },
                              splits ? splits + task * slots + slot : nullptr, slots - slot, less))
        phases.raise(flag);
    }
  });
  return !phases.is_raised(flag);
}

template <class Tuning, class Request>
GP_INLINE void merge(const Request &request, const gp_plan &plan) {
  using Tile = Merging<const decltype(request.in) &, const decltype(request.later) &,
                       const decltype(request.out) &, false>;
  constexpr i64 capacity = Tuning::threads * Tuning::items_per_thread;
  const i64 length = request.length.get(), a_count = request.in_length.get();
  const auto tile_at = [&](u32 tile, int) {
    const i64 taken = tile * capacity;
    const int count = int(lesser(length - taken, capacity));
    return Tile{request.in, request.later,    request.out, 0,     a_count,
                0,          length - a_count, 0,           taken, count};
  };
  Phases phases(plan.workspace);
  if (!merge_round<Tuning, 1>(plan, phases, 0, u32(divide_up(length, capacity)), request.less,
                              tile_at)) {
    if (threadIdx.x == 0) request.length.report(GP_BAD_ORDER);
#pragma unroll 1
    for (i64 i = i64(blockIdx.x) * Tuning::threads + threadIdx.x; i < length;
         i += i64(gridDim.x) * Tuning::threads)
      request.out.set(i, i < a_count ? request.in.get(i) : request.later.get(i - a_count));
  }
  phases.finish();
}

} // namespace gpuprim
