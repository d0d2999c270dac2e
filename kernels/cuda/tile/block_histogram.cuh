// A privatised histogram: a block counts in shared memory, and adds to the result once.
#pragma once

#include <gpuprim/ptx.cuh>
#include <gpuprim/tile/span.cuh>

namespace gpuprim {

// Gives that many counters in shared memory, all 0. A barrier.
template <class Tuning> GP_INLINE u32 *clear_counters(u32 count) {
  u32 *const counters = &ptx::dynamic_shared<u32>();
#pragma unroll 1
  for (u32 k = threadIdx.x; k < count; k += Tuning::threads) counters[k] = 0;
  __syncthreads();
  return counters;
}

// A block's counters. Each has up to 32 copies, one a bank, so that lanes do not collide.
template <class Tuning> class BlockHistogram {
public:
  // A barrier.
  GP_INLINE BlockHistogram(u32 bins, int copies_log2)
      : counters(clear_counters<Tuning>(bins << copies_log2)), bins(bins),
        copies(1U << copies_log2) {}

  GP_INLINE void add(u32 bin) const {
    atomicAdd(counters + (lane_index() & (copies - 1)) + bin * copies, 1U);
  }

  // Calls `visit(bin, count)` for each bin that has any. A barrier.
  template <class Visit> GP_INLINE void for_counts(Visit visit) const {
    __syncthreads();
#pragma unroll 1
    for (u32 bin = threadIdx.x; bin < bins; bin += Tuning::threads) {
      u64 count = 0;
#pragma unroll 4
      for (u32 k = 0; k < copies; k++) count += counters[bin * copies + ((k + bin) & (copies - 1))];
      if (count) visit(bin, count);
    }
  }

private:
  u32 *counters;
  u32 bins, copies;
};

} // namespace gpuprim
