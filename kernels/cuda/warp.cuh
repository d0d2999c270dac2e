// gp::Warp: the collectives of one warp. See tile/group/group.cuh for most, and docs/kernels.md.
#pragma once

#include <gpuprim/tile/group/group.cuh>

namespace gp {

// Exchanges and sorts set shared memory aside for the warps of `block_threads` threads.
template <int block_threads = 1024>
struct Warp
    : gpuprim::Group<Warp<block_threads>, gpuprim::Crew<gpuprim::OneWarp, 32, block_threads / 32>> {
  static_assert(block_threads % 32 == 0 && 0 < block_threads && block_threads <= 1024,
                "a block has 32 to 1,024 threads, in whole warps of 32");

  __forceinline__ Warp() { gpuprim::require_threads<32, block_threads>(); }

  // Which warp of its block this is.
  static GP_INLINE int index() { return gpuprim::warp_index(); }

  // The `value` of another lane; a lane that has no such neighbour gets its own.
  template <class T> static GP_INLINE T shuffle(const T &value, int lane) {
    return gpuprim::shuffle(value, lane);
  }
  template <class T> static GP_INLINE T shuffle_up(const T &value, int distance) {
    return gpuprim::shuffle_up(value, distance);
  }
  template <class T> static GP_INLINE T shuffle_down(const T &value, int distance) {
    return gpuprim::shuffle_down(value, distance);
  }
};

} // namespace gp
