// The reduction, in one launch.
//
// 1. Each block totals one stretch of the input, and each of its warps a stretch of that.
// 2. The block that finishes last totals the blocks' totals.
//
// Blocks do not stride over the input, as is usual. Items are combined in order, so the operator
// need not commute.
#pragma once

#include <gpuprim/common/runs.hpp>
#include <gpuprim/grid/tickets.cuh>
#include <gpuprim/tile/fold.cuh>
#include <gpuprim/tile/totals.cuh>

namespace gpuprim {

// Each block's share of the items, in whole tiles. A division of 64 bits is slow to compile and to
// run, so a number of tiles that outgrows 32 bits drops its low bits, and the share is rounded up.
template <class Tuning> GP_INLINE i64 block_share(i64 length) {
  const u64 last_tile = u64(greater<i64>(length - 1, 0)) / Span<Tuning>::tile_items;
  const int dropped = last_tile >> 32 ? 16 : 0;
  return ((i64(u32(last_tile >> dropped) / gridDim.x) + 1) << dropped) * Span<Tuning>::tile_items;
}

// Thread 0 gets the total of the warps' totals. Each is of `share` items, of `length` in all.
template <class Tuning, class T, class Op>
GP_INLINE T fold_warps(const T &total, i64 share, i64 length, const Op &op) {
  constexpr int warps = Span<Tuning>::warps;
  __shared__ T totals[warps];
  post_warp_total(totals, total);
  if (warp_index() != 0) return total;
  return reduce_warp_totals<warps>(totals, op, count_lanes(lane_index() * share < length));
}

// Thread 0 gets the total of the items from `begin` up to `end`, if there are any.
template <class Tuning, class View, class Op>
GP_INLINE ItemOf<View> block_fold(const View &view, i64 begin, i64 end, i64 length, const Op &op,
                                  bool aligned) {
  constexpr int warps = Span<Tuning>::warps, row_items = Span<Tuning>::row_items;
  const i64 share = divide_up<u64>(end - begin, warps * row_items) * row_items;
  const i64 mine = begin + warp_index() * share;
  ItemOf<View> total{};
  if (mine < end)
    total = warp_fold<Tuning>(view, mine, lesser(mine + share, end), op, aligned,
                              mine + share + 16 <= length);
  return fold_warps<Tuning>(total, share, end - begin, op);
}

// Thread 0 gets the total of the blocks' totals, each of which is of `share` items. They are too
// few to repay the time that another `block_fold` would take to compile.
template <class Tuning, class T, class Op>
GP_INLINE T fold_partials(const Buffer<T> &partials, i64 share, i64 length, const Op &op) {
  const u32 each = divide_up<u32>(gridDim.x, Tuning::threads), first = threadIdx.x * each;
  const bool has_any = first * share < length;
  T total = partials.get(has_any ? first : 0);
#pragma unroll 1
  for (u32 k = first + 1; k < first + each && k * share < length; k++)
    total = op(total, partials.get(k));
  total = warp_reduce(total, op, count_lanes(has_any));
  return fold_warps<Tuning>(total, warp_lanes * each * share, length, op);
}

template <class Tuning, class Request>
GP_INLINE void reduce(const Request &request, const gp_plan &plan) {
  using T = ItemOf<decltype(request.in)>;
  const i64 length = request.length.get_once(), share = block_share<Tuning>(length);
  const i64 begin = lesser(blockIdx.x * share, length), end = lesser(begin + share, length);
  T total = block_fold<Tuning>(request.in, begin, end, length, request.op, request.aligned);

  if (gridDim.x > 1) {
    const Buffer<T> partials{static_cast<T *>(plan.reduce.partials)};
    if (threadIdx.x == 0) partials.set(blockIdx.x, total);
    if (!is_last_block(plan.workspace)) return;
    total = fold_partials<Tuning>(partials, share, length, request.op);
  }
  if (threadIdx.x != 0) return;

  Maybe<T> result = init_of(request);
  if (length > 0) result.append(total, request.op);
  deliver(result, plan.reduce.answer, request.out);
}

} // namespace gpuprim
