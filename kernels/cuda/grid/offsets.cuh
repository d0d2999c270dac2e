// How the blocks of one launch check the offsets of segments.
#pragma once

#include <gpuprim/common/segments.hpp>
#include <gpuprim/grid/phases.cuh>

namespace gpuprim {

// Reports bad offsets. With `waits`, all blocks also learn whether they are good.
template <class Segments>
GP_INLINE bool check_offsets(const Segments &segments, gp_workspace *workspace, bool waits) {
  const auto is_bad = [&](u32 share) {
    return segments.longest_of(i64(share) * blockDim.x + threadIdx.x, segments.count() + 1,
                               gridDim.x * blockDim.x) == ~0ULL;
  };
  if (!waits) {
    is_bad(blockIdx.x);
    return true;
  }
  Phases phases(workspace);
  phases.run(gridDim.x, [&](u32 share) {
    if (is_bad(share)) phases.raise(0);
  });
  const bool are_good = !phases.is_raised(0);
  phases.finish();
  return are_good;
}

} // namespace gpuprim
