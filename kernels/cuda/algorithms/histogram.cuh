// The privatised histogram.
//
// Each block counts its share of the items in shared memory, and then adds its counts to the
// totals. If the bins are a few times too many for that, each slice of them has its own blocks,
// which read all the items. If they are more still, threads add to the totals directly.
//
// The totals of few bins are kept in the workspace, which is clear already. That saves a launch.
#pragma once

#include <gpuprim/common/bins.hpp>
#include <gpuprim/grid/stride.cuh>
#include <gpuprim/grid/tickets.cuh>
#include <gpuprim/tile/block_histogram.cuh>

namespace gpuprim {

// Where atomics set the pace, more loads in flight would only take longer to compile.
template <class Tuning> struct OneVector : Tuning { static constexpr int vectors_per_thread = 1; };

template <class Tuning, class Request>
GP_INLINE void histogram(const Request &request, const gp_plan &plan) {
  using T = ItemOf<decltype(request.in)>;
  const i64 length = request.length.get();
  const u32 bins = u32(request.bins);
  const bool are_few = bins <= GP_WORKSPACE_COUNTS;
  const auto totals = [&] {
    return are_few ? plan.workspace->counts : reinterpret_cast<u64 *>(request.out.data);
  };
  const auto add = [&](u32 bin, u64 count) {
    if (bin < bins) atomicAdd(totals() + bin, count);
  };
  check_binning(request.binning, bins, blockIdx.x * Tuning::threads + threadIdx.x,
                gridDim.x * Tuning::threads);

  const auto bin_of = request.binning.prepare(bins);
  if constexpr (sizeof(T) == 1) { // count the 256 values, and find their bins afterwards
    const BlockHistogram<Tuning> counters(256, plan.histogram.copies_log2);
    for_items<Tuning>(request.in, length, request.aligned, Share::of_block(),
                      [&](T x) { counters.add(u8(x)); });
    counters.for_counts([&](u32 value, u64 count) { add(bin_of(T(value)), count); });
  } else if (plan.histogram.copies_log2 >= 0) {
    const u32 slices = plan.histogram.slices, own = divide_up(bins, slices);
    const u32 first = blockIdx.x % slices * own;
    const BlockHistogram<Tuning> counters(own + 1, plan.histogram.copies_log2);
    for_items<Tuning>(request.in, length, request.aligned,
                      {blockIdx.x / slices, gridDim.x / slices},
                      [&](T x) { counters.add(lesser(bin_of(x) - first, own)); });
    counters.for_counts([&](u32 bin, u64 count) { add(bin < own ? first + bin : bins, count); });
  } else { // a thread saves up repeats, so that one popular bin does not hold all the others up
    u32 last = bins;
    u64 repeats = 0;
    for_items<OneVector<Tuning>>(request.in, length, false, Share::of_block(), [&](T x) {
      const u32 bin = bin_of(x);
      if (bin != last) add(last, repeats);
      repeats = bin == last ? repeats + 1 : 1;
      last = bin;
    });
    add(last, repeats);
  }
  if (!are_few || !is_last_block(plan.workspace)) return;
#pragma unroll 1
  for (u32 bin = fresh_thread_index(); bin < bins; bin += Tuning::threads)
    request.out.set(bin, i64(plan.workspace->counts[bin])), plan.workspace->counts[bin] = 0;
}

} // namespace gpuprim
