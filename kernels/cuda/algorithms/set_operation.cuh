// Union, intersection and the differences of two sorted sequences, in one pass.
//
// 1. The balanced path (common/balanced_path.hpp) is cut into equal tiles.
// 2. A block loads a tile's two stretches. Each thread walks its own piece of them, and marks the
//    items that the operation keeps.
// 3. A decoupled look-back over the counts tells each warp where its items go. Meanwhile the warp
//    packs them in shared memory, from where it writes them as whole cache lines.
#pragma once

#include <gpuprim/algorithms/merge.cuh>
#include <gpuprim/common/balanced_path.hpp>
#include <gpuprim/grid/look_back.cuh>

namespace gpuprim {

// A tile may get one item more than its share, since no pair is parted.
template <class Tuning> constexpr int set_tile_items = Span<Tuning>::tile_items - 1;

// A warp's search is quick, but reads too much for every tile of a long path to make its own.
template <class Tuning, class Request>
GP_INLINE void split_all_tiles(const Request &request, const gp_plan &plan, u32 tiles) {
  Phases phases(plan.workspace);
  find_splits<Tuning>(phases, tiles + 1, [&](u32 tile) {
    reinterpret_cast<Split<i64> *>(plan.merge.splits)[tile] = split_inputs(
        request, i64(tile) * set_tile_items<Tuning>, CoarseToFine<set_tile_items<Tuning>>{});
  });
  phases.wait();
  phases.finish();
}

// Loads a tile's items, with those of `a` first, and gives how many there are of each. Barriers.
template <class Tuning, class Request>
GP_INLINE Split<int> load_set_tile(const Request &request, const gp_plan &plan, u32 tile) {
  __shared__ Split<i64> ends[2];
  for (int end = warp_index(); end < 2; end += Span<Tuning>::warps) {
    const Split<i64> split =
        plan.merge.splits
            ? reinterpret_cast<const Split<i64> *>(plan.merge.splits)[tile + end]
            : split_inputs(request, i64(tile + end) * set_tile_items<Tuning>, WarpSearch{});
    if (lane_index() == 0) ends[end] = split;
  }
  __syncthreads();
  const bool is_in_order = ends[0].a <= ends[1].a && ends[0].b <= ends[1].b;
  if (!is_in_order && threadIdx.x == 0) request.length.report(GP_BAD_ORDER);
  const Split<int> sizes{int(ends[1].a - ends[0].a), int(ends[1].b - ends[0].b)};
  if (!is_in_order || !may_keep_any(int(request.keeps), sizes.a, sizes.b)) return {};

  MergeTile<Tuning, ItemOf<decltype(request.in)>>(sizes.a + sizes.b)
      .load(request.in, ends[0].a, sizes.a, request.later, ends[0].b);
  return sizes;
}

// Fills `taken` with what each of this thread's steps takes, and gives a bit for each that is kept.
// A barrier.
template <class Tuning, class Request, class Shared, class T>
GP_INLINE u32 walk_set_tile(const Request &request, Shared &shared, Split<int> sizes,
                            T (&taken)[Tuning::items_per_thread]) {
  static_assert(Span<Tuning>::tile_items < 1 << 15 && Tuning::items_per_thread <= 32);
  const T *const as = shared.items, *const bs = as + sizes.a;
  auto [a, b] =
      balanced_split([&](int k) { return as[k]; }, sizes.a, [&](int k) { return bs[k]; }, sizes.b,
                     lesser<int>(threadIdx.x * Tuning::items_per_thread, sizes.a + sizes.b),
                     request.less, SerialSearch{});
  shared.splits[threadIdx.x] = a << 16 | b;
  __syncthreads();
  const int next =
      threadIdx.x + 1 < Tuning::threads ? shared.splits[threadIdx.x + 1] : sizes.a << 16 | sizes.b;

  // In bytes, which spares a multiplication for each load.
  constexpr int size = sizeof(T);
  const int a_end = (next >> 16) * size, b_end = (sizes.a + u16(next)) * size;
  a *= size, b = (sizes.a + b) * size;
  u32 from_a = 0, from_b = 0;
  T a_item = shared.at_byte(a), b_item = shared.at_byte(b);
  GP_FOR_ITEMS(row) {
    const SetStep step(a < a_end, a_item, b < b_end, b_item, request.less);
    taken[row] = step.takes_a ? a_item : b_item;
    if (step.takes_a) from_a |= 1U << row, a_item = shared.at_byte(a += size);
    if (step.takes_b) from_b |= 1U << row, b_item = shared.at_byte(b += size);
  }
  if (a != a_end || b != b_end) request.length.report(GP_BAD_ORDER);
  const auto kept = [&](int kind, u32 steps) { return request.keeps & kind ? steps : 0; };
  return kept(GP_ONLY_IN_A, from_a & ~from_b) | kept(GP_ONLY_IN_B, from_b & ~from_a) |
         kept(GP_IN_BOTH, from_a & from_b);
}

template <class Tuning, class Request>
GP_INLINE void set_operation(const Request &request, const gp_plan &plan) {
  using T = ItemOf<decltype(request.in)>;
  constexpr int warps = Span<Tuning>::warps;
  auto &shared = ptx::dynamic_shared<typename MergeTile<Tuning, T>::Shared>();
  // Even no items have a count.
  const i64 tiles = greater<i64>(divide_up<i64>(request.length.get(), set_tile_items<Tuning>), 1);
  if (plan.merge.splits) split_all_tiles<Tuning>(request, plan, u32(tiles));

  for (TileQueue queue(plan.workspace, tiles); queue.next();) {
    T taken[Tuning::items_per_thread];
    const u32 kept = walk_set_tile<Tuning>(request, shared,
                                           load_set_tile<Tuning>(request, plan, queue.tile), taken);
    const int through = warp_scan(count_ones(kept), Plus{}),
              in_warp = shuffle(through, warp_lanes - 1);
    T *const packed = shared.items + warp_index() * Span<Tuning>::capacity;
    const auto pack = [&] {
      int at = through - count_ones(kept);
      GP_FOR_ITEMS(row) {
        if (kept >> row & 1) packed[at++] = taken[row];
      }
    };
    const Plus add;
    LookBack<Tuning, i64, Plus> look_back(plan.workspace, queue, add, warps);
    const i64 before = look_back.before_warp(in_warp, {0, true}, pack).value;
#pragma unroll 4
    for (int k = lane_index(); k < in_warp; k += warp_lanes) request.out.set(before + k, packed[k]);
    if (queue.is_last() && threadIdx.x == 0) request.count.set(look_back.through_warps(warps));
  }
}

} // namespace gpuprim
