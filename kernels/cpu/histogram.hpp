// The histogram.
#pragma once

#include <gpuprim/common/bins.hpp>
#include <gpuprim/cpu/tasks.hpp>

namespace gpuprim {

// Each piece counts in scratch of its own; a single piece needs none.
template <class Request> void histogram(const Request &request, const gp_cpu_plan &plan) {
  const u32 bins = u32(request.bins);
  const i64 length = request.length.get(), share = greater<i64>(divide_up(length, plan.pieces), 1);
  check_binning(request.binning, bins, 0, 1);
  for (u32 bin = 0; bin < bins; bin++) request.out.data[bin] = 0;
  for_chunks(plan, length, share, [&](i64 piece, i64 begin, i64 end) {
    GP_LOCAL(in);
    const auto bin_of = request.binning.prepare(bins);
    const bool alone = plan.pieces == 1;
    i64 *counts = alone ? request.out.data : static_cast<i64 *>(plan.scratch[0]) + piece * bins;
    for (u32 bin = 0; bin < bins && !alone; bin++) counts[bin] = 0;
    for (i64 i = begin; i < end; i++) {
      const u32 bin = bin_of(in.get(i));
      if (bin < bins) counts[bin]++;
    }
    for (u32 bin = 0; bin < bins && !alone; bin++)
      if (counts[bin]) atomic_add(request.out.data + bin, counts[bin]);
  });
}

} // namespace gpuprim
