// Runs one launch on the calling thread, with a fiber for each GPU thread.
#pragma once

#include "device/abi.hpp"

#include <cstdint>
#include <string>
#include <vector>

namespace sim {

struct Launch {
  const gp_sim::Kernel *kernel;
  gp_sim::Dim3 grid_size, block_size;
  unsigned static_shared_bytes, dynamic_shared_bytes;
  unsigned resident_blocks;
  std::vector<std::string> arguments;
};

inline uint64_t volume(gp_sim::Dim3 size) { return uint64_t(size.x) * size.y * size.z; }

// Gives 0, or the result that a real GPU's fault would.
int run_grid(const Launch &next);

} // namespace sim
