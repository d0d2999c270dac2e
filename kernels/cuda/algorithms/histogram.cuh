// The privatised histogram. It adds to `out`, which the host has cleared.
//
// Each block counts its share of the items in shared memory, and then adds its counts to `out`.
// If the bins do not fit there, threads add to `out` directly.
#pragma once

#include <gpuprim/grid/stride.cuh>
#include <gpuprim/plan.h>
#include <gpuprim/tile/block_histogram.cuh>

namespace gpuprim {

template <class Tuning, class Request>
GP_INLINE void histogram(const Request &request, const gp_plan &plan) {
  using T = ItemOf<decltype(request.in)>;
  const i64 length = request.length.get();
  const u32 bins = u32(request.bins);
  const auto bin_of = request.binning.prepare(bins);
  const auto add = [&](u32 bin, u64 count) {
    if (bin < bins) atomicAdd(reinterpret_cast<u64 *>(request.out.data) + bin, count);
  };

  if constexpr (sizeof(T) == 1) { // count the 256 values, and find their bins afterwards
    const BlockHistogram<Tuning> counters(256, plan.histogram.copies_log2);
    for_items<Tuning>(request.in, length, request.aligned, Share::of_block(),
                      [&](T x) { counters.add(u8(x)); });
    counters.for_counts([&](u32 value, u64 count) { add(bin_of(T(value)), count); });
  } else if (plan.histogram.copies_log2 >= 0) {
    const BlockHistogram<Tuning> counters(bins + 1, plan.histogram.copies_log2);
    for_items<Tuning>(request.in, length, request.aligned, Share::of_block(),
                      [&](T x) { counters.add(bin_of(x)); });
    counters.for_counts(add);
  } else { // a thread saves up repeats, so that one popular bin does not hold all the others up
    u32 last = bins;
    u64 repeats = 0;
    for_items<Tuning>(request.in, length, false, Share::of_block(), [&](T x) {
      const u32 bin = bin_of(x);
      if (bin != last) add(last, repeats);
      repeats = bin == last ? repeats + 1 : 1;
      last = bin;
    });
    add(last, repeats);
  }
}

} // namespace gpuprim
