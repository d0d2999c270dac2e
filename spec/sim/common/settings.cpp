#include "settings.hpp"

#include <cstdlib>
#include <cstring>

namespace sim {
namespace {

// A release that NVIDIA will not make, so that no cache confuses its code with ours.
constexpr int default_version = 13990;

const char *text(const char *name, const char *fallback) {
  const char *value = getenv(name);
  return value ? value : fallback;
}

long number(const char *name, long fallback) {
  const char *value = getenv(name);
  return value ? strtol(value, nullptr, 10) : fallback;
}

std::vector<std::string> words(const char *list) {
  std::vector<std::string> found;
  while (*(list += strspn(list, " "))) {
    found.emplace_back(list, strcspn(list, " "));
    list += found.back().size();
  }
  return found;
}

Settings read_settings() {
  Settings read;
  for (const std::string &arch : words(text("GPUPRIM_SIM_GPUS", "90")))
    read.gpus.push_back(int(strtol(arch.c_str(), nullptr, 10)));
  read.memory_bytes = size_t(number("GPUPRIM_SIM_MEMORY_MIB", 1024)) << 20;
  read.multiprocessors = int(number("GPUPRIM_SIM_MULTIPROCESSORS", 3));
  read.seed = number("GPUPRIM_SIM_SEED", 1);
  read.driver_version = int(number("GPUPRIM_SIM_DRIVER_VERSION", default_version));
  read.nvrtc_version = int(number("GPUPRIM_SIM_NVRTC_VERSION", default_version));
  read.compiler_flags = words(text("GPUPRIM_SIM_CXXFLAGS", ""));
  read.miscompiles = int(number("GPUPRIM_SIM_MISCOMPILES", 0));
  read.plain_memory = number("GPUPRIM_SIM_PLAIN_MEMORY", 0) != 0;
  read.keep_files = number("GPUPRIM_SIM_KEEP", 0) != 0;
  read.temporary_folder = text("TMPDIR", "/tmp");
  return read;
}

} // namespace

const Settings &settings() {
  static const Settings *const once = new Settings(read_settings()); // outlives exit handlers
  return *once;
}

} // namespace sim
