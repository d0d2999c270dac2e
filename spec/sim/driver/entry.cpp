// The driver's one exported symbol, and what happens on the way into every entry point.
#include "driver.hpp"

#include <cstring>
#include <mutex>

namespace sim {
namespace {

std::mutex lock;

// The results that spoil a context for good.
bool is_lasting(cu_result result) { return result >= 700 && result < 720; }

template <auto function> struct Entry;

template <class... Arguments, cu_result (*function)(Arguments...)> struct Entry<function> {
  static inline const char *name;

  static cu_result call(Arguments... arguments) {
    std::lock_guard guard(lock);
    cu_result planned = planned_result(name);
    if (is_lasting(planned) && current_context()) current_context()->fault = planned;
    return planned ? planned : function(arguments...);
  }

  static void *address(const char *as) {
    name = as;
    return reinterpret_cast<void *>(call);
  }
};

void *find_entry(const char *symbol, int version) {
#define SIM_MATCH(name, parameters)                                                                \
  if (strcmp(symbol, "cu" #name) == 0) return Entry<api::name>::address("cu" #name);
  if (strcmp(symbol, "cuMemAllocManaged") == 0)
    return Entry<allocate_managed>::address("cuMemAllocManaged");
  if (version == GP_DRIVER_ABI) {
    GP_DRIVER_FUNCTIONS(SIM_MATCH)
    GP_DRIVER_OPENGL_FUNCTIONS(SIM_MATCH)
  } else {
    GP_DRIVER_LOOP_FUNCTIONS(SIM_MATCH)
  }
#undef SIM_MATCH
  return nullptr;
}

} // namespace

unsigned choose(unsigned bound) {
  static uint64_t state = settings().seed;
  state = state * 6364136223846793005u + 1442695040888963407u;
  return unsigned((state >> 32) * bound >> 32);
}

cu_result api::GetErrorName(cu_result error, const char **name) {
  *name = nullptr;
#define SIM_MATCH(result, value)                                                                   \
  if (error == (value)) *name = "CUDA_" #result;
  SIM_RESULTS(SIM_MATCH)
#undef SIM_MATCH
  return *name ? SUCCESS : ERROR_INVALID_VALUE;
}

cu_result api::GetErrorString(cu_result error, const char **text) {
  return GetErrorName(error, text);
}

} // namespace sim

extern "C" [[gnu::visibility("default")]] cu_result
cuGetProcAddress_v2(const char *symbol, void **function, int version, uint64_t, int *status) {
  using namespace sim;
  std::lock_guard guard(lock);
  *function = nullptr;
  if (version > settings().driver_version) return ERROR_INVALID_VALUE;
  if (version != GP_DRIVER_ABI && version != GP_DRIVER_LOOP_ABI)
    return refuse(ERROR_NOT_SUPPORTED, "%s was asked for at version %d", symbol, version);
  *function = find_entry(symbol, version);
  if (status) *status = *function ? 0 : 1; // as in the real driver, this alone tells of a miss
  return SUCCESS;
}
