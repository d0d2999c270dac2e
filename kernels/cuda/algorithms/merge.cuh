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

namespace gpuprim {

// One merge, whose result begins at item `first` of `out`. The items of `a` before `a_free` stay at
// the front, and those of `b` from `b_fixed` on at the back.
template <class A, class B, class Out> struct Merging {
  A a;
  B b;
  Out out;
  i64 first, a_count, b_count, a_free, b_fixed;

  // How many of the result's first `taken` items come from `a`.
  template <class Less, class Search>
  GP_INLINE i64 split(i64 taken, const Less &less, Search search) const {
    if (taken <= a_free || taken >= a_count + b_fixed) return lesser(taken, a_count);
    return search(greater(a_free, taken - b_fixed), lesser(taken, a_count),
                  [&](i64 k) { return !less(b.get(taken - 1 - k), a.get(k)); });
  }
};

// Makes `length` items in tiles of `tile_items`; `merging_at(tile)` says of what. Gives whether the
// order held. If not, items may be missing from the result, but none from the inputs.
template <class Tuning, class Request, class MergingAt>
GP_INLINE bool merge_round(const Request &request, const gp_plan &plan, Phases &phases, int flag,
                           i64 length, int tile_items, MergingAt merging_at) {
  using Tile = MergeTile<Tuning, ItemOf<decltype(request.in)>>;
  const u32 tiles = u32(divide_up<i64>(length, tile_items));
  // A warp's search is quick, but reads too much for every tile of a long merge to make its own.
  i64 *const splits = plan.merge.splits;
  if (splits)
    phases.run(divide_up<u32>(tiles, Tuning::threads), [&](u32 task) {
      const u32 tile = task * Tuning::threads + threadIdx.x;
      if (tile >= tiles) return;
      const auto in = merging_at(tile);
      splits[tile] = in.split(i64(tile) * tile_items - in.first, request.less, SerialSearch{});
    });

  phases.run(tiles, [&](u32 index) {
    __shared__ i64 a_ends[2];
    phases.request();
    const auto in = merging_at(index);
    const i64 taken = i64(index) * tile_items - in.first, left = in.a_count + in.b_count - taken;
    const int count = int(lesser<i64>(left, tile_items));
    for (int end = warp_index(); end < 2; end += Tuning::threads / warp_lanes) {
      const i64 split = !splits ? in.split(taken + end * count, request.less, WarpSearch{})
                        : end * count == left ? in.a_count
                                              : splits[index + end];
      if (lane_index() == 0) a_ends[end] = split;
    }
    __syncthreads();
    if (u64(a_ends[1] - a_ends[0]) > u64(count)) return phases.raise(flag);

    const int from_a = int(a_ends[1] - a_ends[0]);
    const i64 a_at = a_ends[0], b_at = taken - a_ends[1];
    Tile tile(count);
    tile.load([&](int k) { return k < from_a ? in.a.get(a_at + k) : in.b.get(b_at + k); });
    const int free = int(lesser<i64>(greater(in.a_free, a_at) - a_at, from_a));
    const int fixed = int(greater<i64>(lesser<i64>(in.b_fixed - b_at, count), from_a));
    if (!tile.merge(free, from_a, fixed, tile.blocked(), request.less)) phases.raise(flag);
    tile.store(in.out, in.first + taken);
  });
  if (!phases.is_raised(flag)) return true;
  if (threadIdx.x == 0) request.length.report(GP_BAD_ORDER);
  return false;
}

// Sets each item of `out` to `get(i)`.
template <class Tuning, class Out, class Get>
GP_INLINE void copy_phase(Phases &phases, const Out &out, i64 length, Get get) {
  phases.run(gridDim.x, [&](u32 share) {
#pragma unroll 1
    for (i64 i = i64(share) * Tuning::threads + threadIdx.x; i < length;
         i += i64(gridDim.x) * Tuning::threads)
      out.set(i, get(i));
  });
}

template <class Tuning, class Request>
GP_INLINE void merge(const Request &request, const gp_plan &plan) {
  const i64 length = request.length.get(), a_count = request.in_length.get();
  const Merging<const decltype(request.in) &, const decltype(request.later) &,
                const decltype(request.out) &>
      in{request.in, request.later, request.out, 0, a_count, length - a_count, 0, length - a_count};
  Phases phases(plan.workspace);
  if (!merge_round<Tuning>(request, plan, phases, 0, length,
                           Tuning::threads * Tuning::items_per_thread, [&](u32) { return in; }))
    copy_phase<Tuning>(phases, in.out, length,
                       [&](i64 i) { return i < a_count ? in.a.get(i) : in.b.get(i - a_count); });
  phases.finish();
}

} // namespace gpuprim
