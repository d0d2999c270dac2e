// The histogram.
#pragma once

#include <gpuprim/common/bins.hpp>
#include <gpuprim/cpu/tasks.hpp>

namespace gpuprim {

// Calls `count` with the bin of each item from `begin` up to `end`.
template <class Binning, class View, class Count>
GP_ALWAYS_INLINE void for_bins_of(const Binning &binning, u32 bins, const View &view, i64 begin,
                                  i64 end, Count count) {
  const auto bin_of = binning.prepare(bins);
  for (i64 i = begin; i < end; i++) count(bin_of(view.get(i)));
}

// Searches go side by side, and with no branch.
template <class T, class Edges, class View, class Count>
GP_ALWAYS_INLINE void for_bins_of(const EdgeBins<T, Edges> &binning, u32 bins, const View &view,
                                  i64 begin, i64 end, Count count) {
  constexpr int width = 8;
  const PrecedesExactly<> less;
  for (i64 i = begin; i < end; i += width) {
    ItemOf<View> items[width];
    load_vector(view, i, items, Spaced<1>{int(lesser<i64>(end - 1 - i, width))});
    i64 passed[width] = {};
    partition_points(passed, i64(bins) + 1, [&](int k, i64 edge) {
      return unpredictable(!less(items[k], binning.edges.get(edge)));
    });
    for (int k = 0; k < lesser<i64>(width, end - i); k++) count(u32(passed[k] - 1));
  }
}

// Each piece counts in scratch of its own; a single piece needs none.
template <class Request> void histogram(const Request &request, const gp_cpu_plan &plan) {
  const u32 bins = u32(request.bins);
  const i64 length = request.length.get(), share = greater<i64>(divide_up(length, plan.pieces), 1);
  check_binning(request.binning, bins, 0, 1);
  for (u32 bin = 0; bin < bins; bin++) request.out.data[bin] = 0;
  for_chunks(plan, length, share, [&](i64 piece, i64 begin, i64 end) {
    GP_LOCAL(in);
    const bool alone = plan.pieces == 1;
    i64 *counts = alone ? request.out.data : static_cast<i64 *>(plan.scratch[0]) + piece * bins;
    for (u32 bin = 0; bin < bins && !alone; bin++) counts[bin] = 0;
    for_bins_of(request.binning, bins, in, begin, end, [&](u32 bin) {
      if (bin < bins) counts[bin]++;
    });
    for (u32 bin = 0; bin < bins && !alone; bin++)
      if (counts[bin]) atomic_add(request.out.data + bin, counts[bin]);
  });
}

} // namespace gpuprim
