// The test of a loop inside a graph.
#pragma once

#include <gpuprim/common/buffer.hpp>

#ifdef GP_CUDA
#if __CUDACC_VER_MAJOR__ == 12 && __CUDACC_VER_MINOR__ < 4
#error "a loop on the device needs NVRTC 12.4 or later"
#endif
// The driver supplies it.
extern "C" __device__ void cudaGraphSetConditional(unsigned long long condition, unsigned value);
#endif

namespace gpuprim {

// The host knows its members from `condition` on as gp_loop_control.
template <class, class Flag, class Turns> struct LoopTest {
  Flag flag;
  Turns turns;
  u64 condition, is_again;
  i64 max;
  Reporter report;

  GP_INLINE void operator()(i64) const {
    const i64 done = is_again ? turns.get(0) + 1 : 0;
    turns.set(0, done);
    const bool is_set = flag.get(0) != 0;
    if (is_set && done == max) report(GP_ENDLESS_GRAPH_LOOP, done, max);
#ifdef GP_CUDA
    cudaGraphSetConditional(condition, is_set && done < max);
#else
    *reinterpret_cast<unsigned *>(condition) = is_set && done < max;
#endif
  }
};

} // namespace gpuprim
