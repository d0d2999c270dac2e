// The machine that the stand-in presents, read once from the GPUPRIM_SIM_* variables.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace sim {

struct Settings {
  std::vector<int> gpus; // the architecture of each: 90 for sm_90
  size_t memory_bytes;
  int multiprocessors;
  uint64_t seed;
  int driver_version, nvrtc_version; // 1000 * major + 10 * minor
  std::vector<std::string> compiler_flags;
  int miscompiles;   // the driver's compiler: 1 when it optimises, 2 always
  bool plain_memory; // as on Windows: no shared addresses, and no concurrent managed access
  bool keep_files;
  std::string temporary_folder;
};

const Settings &settings();

} // namespace sim
