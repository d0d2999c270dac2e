// gp::Block: the collectives of a whole block. See tile/group/group.cuh for them, and
// docs/kernels.md.
#pragma once

#include <gpuprim/warp.cuh>

namespace gp {

template <int block_threads>
struct Block
    : gpuprim::Group<Block<block_threads>, gpuprim::Crew<gpuprim::WholeBlock, block_threads, 1>> {
  static_assert(block_threads % 32 == 0 && 0 < block_threads && block_threads <= 1024,
                "a block has 32 to 1,024 threads, in whole warps of 32");

  __forceinline__ Block() { gpuprim::require_threads<block_threads, block_threads>(); }
};

} // namespace gp
