// Merging, and the comparison sort that is made of it. One launch finds where each tile of the
// output takes its items from, and the next makes the tiles.
#pragma once

#include <gpuprim/merge_tile.cuh>
#include <gpuprim/plan.h>

namespace gpuprim {

// The two sorted stretches whose merge holds a given item of the output.
template <class A, class B, class Out> struct MergeInputs {
  A a;
  B b;
  Out out;
  i64 a_first, a_count, b_first, b_count; // the merge starts at a_first in `out` too
};

template <class Request>
GP_INLINE auto inputs_at(const Request &request, const gp_plan &plan, i64 length, i64 at) {
  if constexpr (Request::sorting) {
    using T = ItemOf<decltype(request.in)>;
    const Buffer<T> from{static_cast<T *>(plan.merge.from)}, to{static_cast<T *>(plan.merge.to)};
    const i64 run = plan.merge.run_length, first = at - at % (2 * run);
    const i64 middle = lesser(first + run, length), end = lesser(middle + run, length);
    return MergeInputs<Buffer<T>, Buffer<T>, Buffer<T>>{from,           from,   to,          first,
                                                        middle - first, middle, end - middle};
  } else {
    return MergeInputs<const decltype(request.in) &, const decltype(request.later) &,
                       const decltype(request.out) &>{
        request.in, request.later, request.out, 0, request.in_count, 0, length - request.in_count};
  }
}

template <class Tuning, class Request>
using MergeTileFor = MergeTile<Tuning, ItemOf<decltype(Request::in)>>;

template <class Tuning, class Request>
GP_INLINE void sort_tiles(const Request &request, const gp_plan &plan) {
  using T = ItemOf<decltype(request.in)>;
  constexpr int capacity = MergeTileFor<Tuning, Request>::capacity;
  const i64 first = i64(blockIdx.x) * capacity, length = request.length.get();
  if (first >= length) return;
  MergeTile<Tuning, T> tile(int(lesser<i64>(length - first, capacity)));
  tile.load([&](int k) { return request.in.get(first + k); });
  if (!tile.sort(request.less) && threadIdx.x == 0) request.length.report(GP_BAD_ORDER);
  tile.store(Buffer<T>{static_cast<T *>(plan.merge.to)}, first);
}

// A warp splits 31 tiles; its last lane is there to be compared with.
template <class Tuning, class Request>
GP_INLINE void split_merges(const Request &request, const gp_plan &plan) {
  constexpr int capacity = Tuning::run;
  const i64 warp = i64(blockIdx.x) * (Tuning::threads / warp_lanes) + warp_index();
  const i64 tile = warp * (warp_lanes - 1) + lane_index(), length = request.length.get();
  const bool exists = tile * capacity < length;
  const auto in = inputs_at(request, plan, length, exists ? tile * capacity : 0);
  const i64 taken = exists ? tile * capacity - in.a_first : 0;
  const i64 split =
      merge_split([&](i64 k) { return in.a.get(in.a_first + k); }, in.a_count,
                  [&](i64 k) { return in.b.get(in.b_first + k); }, in.b_count, taken, request.less);
  const i64 next = shuffle_down(split, 1);
  if (!exists || lane_index() == warp_lanes - 1) return;
  plan.merge.splits[tile] = split;
  if (taken + capacity < in.a_count + in.b_count && u64(next - split) > capacity) {
    ptx::store<ptx::Access::relaxed_device>(plan.merge.disordered, 1U);
    request.length.report(GP_BAD_ORDER);
  }
}

template <class Tuning, class Request>
GP_INLINE void merge_tiles(const Request &request, const gp_plan &plan) {
  using Tile = MergeTileFor<Tuning, Request>;
  const i64 first = i64(blockIdx.x) * Tile::capacity, length = request.length.get();
  if (first >= length) return;
  const auto in = inputs_at(request, plan, length, first);
  const i64 taken = first - in.a_first, left = in.a_count + in.b_count - taken;
  const int count = int(lesser<i64>(left, Tile::capacity));

  // Splits that contradict each other would lose items; taking them as they come does not.
  const bool disordered = *plan.merge.disordered;
  const i64 a_begin = disordered ? lesser(taken, in.a_count) : plan.merge.splits[blockIdx.x];
  const i64 a_end = disordered || count == left ? lesser(taken + count, in.a_count)
                                                : plan.merge.splits[blockIdx.x + 1];
  const int from_a = int(a_end - a_begin);
  const i64 a_at = in.a_first + a_begin, b_at = in.b_first + taken - a_end;

  Tile tile(count);
  tile.load([&](int k) {
    if constexpr (Request::sorting)
      return in.a.get((k < from_a ? a_at : b_at) + k);
    else
      return k < from_a ? in.a.get(a_at + k) : in.b.get(b_at + k);
  });
  if (!tile.merge(0, from_a, count, request.less) && threadIdx.x == 0)
    request.length.report(GP_BAD_ORDER);
  tile.store(in.out, first);
}

} // namespace gpuprim
