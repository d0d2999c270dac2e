// A sort of numbers whose count only the device knows, in one launch. The count may be far below
// the bound, and then each further launch would cost as much as the sort.
#pragma once

#include <gpuprim/sort/bucket_sort.cuh>
#include <gpuprim/sort/onesweep.cuh>

namespace gpuprim {

template <class Tuning, class Request>
GP_INLINE void counted_sort(const Request &request, const gp_plan &plan) {
  if (request.length.get() <= Tuning::threads * Tuning::items_per_thread)
    bucket_finish<Tuning>(request, plan);
  else
    radix_sort<Tuning>(request, plan);
}

} // namespace gpuprim
