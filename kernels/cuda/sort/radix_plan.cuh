// The first launch of a long sort of numbers. It tries buckets, and else plans a pass for each
// digit. Later launches that its choice leaves without work return at once.
#pragma once

#include <gpuprim/grid/phases.cuh>
#include <gpuprim/sort/bucket_plan.cuh>
#include <gpuprim/sort/onesweep_plan.cuh>

namespace gpuprim {

template <class Tuning, class Request>
GP_INLINE void radix_plan(const Request &request, const gp_plan &plan) {
  constexpr i64 tile_items = Tuning::threads * Tuning::items_per_thread;
  const i64 length = request.length.get();
  if (length <= plan.radix.capacity) return;
  const u32 shares = u32(lesser<i64>(divide_up(length, tile_items), gridDim.x));
  Phases phases(plan.workspace);
  if constexpr (can_bucket<ItemOf<decltype(request.keys)>>) {
    if (gp_buckets *const buckets = plan.radix.buckets) {
      phases.run(1, [&](u32) { propose_buckets<Tuning>(request, plan); });
      phases.wait();
      if (buckets->proposed) {
        phases.run(shares, [&](u32 k) {
          clear_statuses<Tuning>(plan, length, {k, shares});
          count_in_buckets<Tuning>(request, *buckets, {k, shares});
        });
        phases.run(1, [&](u32) { lay_out_buckets<Tuning>(plan); });
        phases.wait();
      }
    }
  }
  if (route_of(plan) == GP_NO_BUCKETS) {
    phases.run(shares, [&](u32 k) { count_all_digits<Tuning>(request, plan, {k, shares}); });
    phases.run(1, [&](u32) { plan_radix_passes<Tuning>(request, plan); });
  }
  phases.finish();
}

} // namespace gpuprim
