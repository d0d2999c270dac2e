// Counting into shared memory.
#pragma once

#include <gpuprim/ptx.cuh>
#include <gpuprim/tile.cuh>

namespace gpuprim {

// A block's counters. Each has up to 32 copies, one a bank, so that lanes do not collide.
template <class Tuning> class Tally {
public:
  // A barrier.
  GP_INLINE Tally(u32 bins, int copies_log2)
      : counters(&ptx::dynamic_shared<u32>()), bins(bins), copies(1U << copies_log2) {
    for (u32 k = threadIdx.x; k < bins * copies; k += Tuning::threads) counters[k] = 0;
    __syncthreads();
  }

  GP_INLINE void add(u32 bin) const {
    atomicAdd(counters + (lane_index() & (copies - 1)) + bin * copies, 1U);
  }

  // Calls `visit(bin, count)` for each bin that has any. A barrier.
  template <class Visit> GP_INLINE void for_counts(Visit visit) const {
    __syncthreads();
    for (u32 bin = threadIdx.x; bin < bins; bin += Tuning::threads) {
      u64 count = 0;
      for (u32 k = 0; k < copies; k++) count += counters[bin * copies + ((k + bin) & (copies - 1))];
      if (count) visit(bin, count);
    }
  }

private:
  u32 *counters;
  u32 bins, copies;
};

// One of `count` equal parts of some work.
struct Share {
  u32 index, count;

  static GP_INLINE Share of_block() { return {blockIdx.x, gridDim.x}; }
};

// Calls `visit` on a share of the items, in no particular order.
template <class Tuning, class View, class Visit>
GP_INLINE void for_items(const View &view, i64 length, bool aligned, Share share, Visit visit) {
  constexpr int row_items = Tuning::threads * Tuning::run, tile_items = Tuning::rows * row_items;
  const i64 whole = aligned ? length / tile_items * tile_items : 0;
  for (i64 at = i64(share.index) * tile_items; at < whole; at += i64(share.count) * tile_items) {
    ItemOf<View> items[Tuning::rows][Tuning::run];
    GP_FOR_ROWS(row) read_run(view, at + threadIdx.x * Tuning::run + row * row_items, items[row]);
    GP_FOR_ROWS(row) GP_FOR_RUN(k) visit(items[row][k]);
  }
  const i64 threads = i64(share.count) * Tuning::threads;
#pragma unroll 1
  for (i64 i = whole + i64(share.index) * Tuning::threads + threadIdx.x; i < length; i += threads)
    visit(view.get(i));
}

} // namespace gpuprim
