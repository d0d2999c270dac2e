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

// Thread 0 gets the total of the items from `begin` up to `end`, if there are any.
template <class Tuning, class View, class Op>
GP_INLINE ItemOf<View> block_fold(const View &view, i64 begin, i64 end, const Op &op,
                                  bool aligned) {
  constexpr int warps = Span<Tuning>::warps, row_items = Span<Tuning>::row_items;
  __shared__ ItemOf<View> totals[warps];
  const i64 share = divide_up<i64>(end - begin, warps * row_items) * row_items;
  const i64 mine = begin + warp_index() * share;
  ItemOf<View> total{};
  if (mine < end) total = warp_fold<Tuning>(view, mine, lesser(mine + share, end), op, aligned);
  post_warp_total(totals, total);
  if (warp_index() != 0) return total;
  const int filled = count_ones(__ballot_sync(all_lanes, begin + lane_index() * share < end));
  return reduce_warp_totals<warps>(totals, op, filled);
}

// Thread 0 gets the total of the blocks' totals. They are too few to repay the time that another
// `block_fold` would take to compile.
template <class Tuning, class T, class Op>
GP_INLINE T fold_partials(const Buffer<T> &partials, int count, const Op &op) {
  constexpr int warps = Span<Tuning>::warps;
  __shared__ T totals[warps];
  const int each = divide_up(count, +Tuning::threads), first = threadIdx.x * each;
  const int end = lesser(first + each, count);
  T total = partials.get(lesser(first, count - 1));
#pragma unroll 1
  for (int k = first + 1; k < end; k++) total = op(total, partials.get(k));
  const int threads = divide_up(count, each);
  post_warp_total(totals,
                  warp_reduce(total, op, lesser(threads - warp_index() * warp_lanes, warp_lanes)));
  return reduce_warp_totals<warps>(totals, op, divide_up(threads, warp_lanes));
}

template <class Tuning, class Request>
GP_INLINE void reduce(const Request &request, const gp_plan &plan) {
  using T = ItemOf<decltype(request.in)>;
  constexpr int tile_items = Span<Tuning>::tile_items;
  const i64 length = request.length.get_once();
  const i64 share =
      greater<i64>(divide_up<i64>(Span<Tuning>::tiles(length), gridDim.x), 1) * tile_items;
  const i64 begin = lesser(blockIdx.x * share, length), end = lesser(begin + share, length);
  T total = block_fold<Tuning>(request.in, begin, end, request.op, request.aligned);

  if (gridDim.x > 1) {
    const Buffer<T> partials{static_cast<T *>(plan.reduce.partials)};
    if (threadIdx.x == 0) partials.set(blockIdx.x, total);
    if (!is_last_block(plan.workspace)) return;
    const int count = greater(int(divide_up(length, share)), 1);
    total = fold_partials<Tuning>(partials, count, request.op);
  }
  if (threadIdx.x != 0) return;

  Maybe<T> result = init_of(request);
  if (length > 0) result.append(total, request.op);
  deliver(result, plan.reduce.answer, request.out);
}

} // namespace gpuprim
