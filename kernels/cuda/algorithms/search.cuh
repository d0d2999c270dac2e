// Binary searches for many needles: lower_bound and upper_bound.
//
// 1. A block takes a tile of needles, and finds the places of the least and the greatest.
// 2. It copies evenly spaced items from between those places to a table in shared memory. If the
//    needles are sorted, or the items few, that is all of them.
// 3. Each thread searches the table for its needles, and then the gaps that it leads to.
//
// A block's tiles are neighbours, so with sorted needles one tile's places are a good guess at the
// next tile's.
#pragma once

#include <gpuprim/common/search.hpp>
#include <gpuprim/plan.h>
#include <gpuprim/ptx.cuh>
#include <gpuprim/tile/async_load.cuh>
#include <gpuprim/tile/span.cuh>
#include <gpuprim/tile/totals.cuh>

namespace gpuprim {

// For needles too few to fill the GPU with tiles.
template <class Tuning, class Request>
GP_INLINE void search_singly(const Request &request, const gp_plan &) {
  const i64 length = request.length.get(), threads = i64(gridDim.x) * Tuning::threads;
#pragma unroll 1
  for (i64 i = i64(blockIdx.x) * Tuning::threads + threadIdx.x; i < length; i += threads)
    request.out.set(i, request.origin + place_of<Bits<Tuning::offset_bytes>>(
                                            request, request.needles.get(i), SerialSearch{}));
}

// The places between which all of the block's needles go. It is quickest if they lie just after
// those of the tile before, which are `earlier`. A barrier.
template <class Tuning, class Request, class Needle>
GP_INLINE Pair<u32, u32> range_of(const Request &request,
                                  const Needle (&needles)[Tuning::items_per_thread],
                                  Pair<u32, u32> earlier) {
  using Ends = Pair<Needle, Needle>;
  __shared__ Ends of_warps[Span<Tuning>::warps];
  __shared__ u32 places[2];
  const auto join = [&](const Ends &a, const Ends &b) {
    return Ends{request.less(b.first, a.first) ? b.first : a.first,
                request.less(a.second, b.second) ? b.second : a.second};
  };
  Ends ends{needles[0], needles[0]};
  GP_FOR_ITEMS(row) ends = join(ends, {needles[row], needles[row]});
  post_warp_total(of_warps, warp_reduce(ends, join));
  if (warp_index() < 2) {
    ends = reduce_warp_totals<Span<Tuning>::warps>(of_warps, join, Span<Tuning>::warps);
    if (warp_index() == 1) ends.first = ends.second;
    const Needle end = shuffle(ends.first, 0);
    const i64 guess = i64(earlier.second) + warp_index() * (earlier.second - earlier.first);
    const i64 place = place_of(request, end, [&](i64 low, i64 high, auto is_before) {
      return partition_point_near(guess, low, high, is_before);
    });
    if (lane_index() == 0) places[warp_index()] = u32(place);
  }
  __syncthreads();
  return {places[0], greater(places[0], places[1])};
}

// With `count` items that are `step` apart, from `first` on. A barrier.
template <class Tuning, class View>
GP_INLINE void fill_table(ItemOf<View> *table, int count, const View &view, u32 first, u32 step) {
#pragma unroll 4
  for (int k = threadIdx.x; k < count; k += Tuning::threads) {
    if constexpr (loads_async<View>)
      load_async(view, first + k * step, table + k);
    else
      table[k] = view.get(first + k * step);
  }
  if constexpr (loads_async<View>) await_copies();
  __syncthreads();
}

// `sorted` has fewer than 2^31 items.
template <class Tuning, class Request>
GP_INLINE void search(const Request &request, const gp_plan &) {
  using T = ItemOf<decltype(request.sorted)>;
  constexpr u32 table_items = Tuning::shared_bytes / sizeof(T);
  T *const table = &ptx::dynamic_shared<T>();
  const i64 length = request.length.get();
  const u32 sorted_count = u32(request.sorted_length.get());
  bool spans_all = false; // then the table serves the next tile too
  Pair<u32, u32> range{};
  const i64 tiles = Span<Tuning>::tiles(length), end = tiles * (blockIdx.x + 1) / gridDim.x;
  for (i64 tile = tiles * blockIdx.x / gridDim.x; tile < end; tile++) {
    const Span<Tuning> span(tile, length, false);
    const i64 first = span.first + lane_index();
    ItemOf<decltype(request.needles)> needles[Tuning::items_per_thread];
    load_vector(request.needles, first, needles, span.striped());

    const bool is_new = !spans_all;
    range = is_new && sorted_count > table_items ? range_of<Tuning>(request, needles, range)
                                                 : Pair<u32, u32>{0, sorted_count};
    spans_all = range.second - range.first >= sorted_count / 2;
    const auto [low, high] = spans_all ? Pair<u32, u32>{0, sorted_count} : range;
    const u32 step = greater(divide_up(high - low, table_items), 1U), count = (high - low) / step;
    if (is_new) fill_table<Tuning>(table, int(count), request.sorted, low + step - 1, step);

    int entries[Tuning::items_per_thread] = {};
    partition_points(entries, int(count), [&](int row, int k) {
      return is_before_needle(request, table[k], needles[row]);
    });
    u32 at[Tuning::items_per_thread];
    GP_FOR_ITEMS(row) at[row] = lesser(low + entries[row] * step, high - (step - 1));
    // One needle after another, as the last steps of each share a cache line. Between steps that
    // all the needles took together, it would be lost.
    if (step > 1) {
      GP_FOR_ITEMS(row) {
        at[row] = partition_point(at[row], at[row] + step - 1, [&](u32 k) {
          return is_before_needle(request, request.sorted.get(k), needles[row]);
        });
      }
    }
    i64 places[Tuning::items_per_thread];
    GP_FOR_ITEMS(row) places[row] = request.origin + at[row];
    store_vector(request.out, first, places, span.striped());
  }
}

} // namespace gpuprim
