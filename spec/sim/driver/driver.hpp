// What the parts of the stand-in driver share. One lock, taken at each entry point, covers it all.
#pragma once

#include "common/ledger.hpp"
#include "common/settings.hpp"

extern "C" {
#include "cuda/driver.h"
}

#include <functional>
#include <set>

// A GPU and its primary context.
struct CUctx_st {
  int ordinal, arch;
  int retained = 0;
  size_t allocated_bytes = 0;
  cu_result fault = 0; // lasts until the process ends
};

namespace sim {

// X(name, value): the results that the stand-in gives, as cuda.h has them.
#define SIM_RESULTS(X)                                                                             \
  X(SUCCESS, 0)                                                                                    \
  X(ERROR_INVALID_VALUE, 1)                                                                        \
  X(ERROR_OUT_OF_MEMORY, 2)                                                                        \
  X(ERROR_NOT_INITIALIZED, 3)                                                                      \
  X(ERROR_NO_DEVICE, 100)                                                                          \
  X(ERROR_INVALID_DEVICE, 101)                                                                     \
  X(ERROR_INVALID_IMAGE, 200)                                                                      \
  X(ERROR_INVALID_CONTEXT, 201)                                                                    \
  X(ERROR_NO_BINARY_FOR_GPU, 209)                                                                  \
  X(ERROR_ECC_UNCORRECTABLE, 214)                                                                  \
  X(ERROR_CONTAINED, 226)                                                                          \
  X(ERROR_UNSUPPORTED_PTX_VERSION, 222)                                                            \
  X(ERROR_INVALID_HANDLE, 400)                                                                     \
  X(ERROR_NOT_FOUND, 500)                                                                          \
  X(ERROR_NOT_READY, 600)                                                                          \
  X(ERROR_ILLEGAL_ADDRESS, 700)                                                                    \
  X(ERROR_LAUNCH_TIMEOUT, 702)                                                                     \
  X(ERROR_ILLEGAL_INSTRUCTION, 715)                                                                \
  X(ERROR_MISALIGNED_ADDRESS, 716)                                                                 \
  X(ERROR_INVALID_ADDRESS_SPACE, 717)                                                              \
  X(ERROR_LAUNCH_FAILED, 719)                                                                      \
  X(ERROR_NOT_SUPPORTED, 801)                                                                      \
  X(ERROR_UNKNOWN, 999)

#define SIM_DECLARE(name, value) name = (value),
enum : cu_result { SIM_RESULTS(SIM_DECLARE) };
#undef SIM_DECLARE

// The entry points, with the product's own declarations.
namespace api {
#define SIM_DECLARE(name, parameters)                                                              \
  cu_result name parameters; // NOLINT(bugprone-macro-parentheses)
GP_DRIVER_FUNCTIONS(SIM_DECLARE)
GP_DRIVER_LOOP_FUNCTIONS(SIM_DECLARE)
GP_DRIVER_OPENGL_FUNCTIONS(SIM_DECLARE)
#undef SIM_DECLARE
} // namespace api

#define SIM_TRY(call)                                                                              \
  if (cu_result failure = (call)) return failure

// What fresh memory holds, so that nothing comes to rely on zeros.
constexpr unsigned char poison = 0xa5;

// A seeded number below `bound`: every choice that a real GPU would leave to chance.
unsigned choose(unsigned bound);

// devices.cpp

cu_result check_started();
cu_result check_context(); // one is current, and has not faulted
cu_context current_context();
unsigned shared_bytes_limit(int arch);

// The live objects of one kind, each of which belongs to the context that made it.
template <class Object> class Handles {
public:
  Handles(const char *kind, std::atomic<long> &count) : kind(kind), count(count) {}

  Object *create() {
    auto *object = new Object{};
    object->context = current_context();
    live.insert(object);
    count++;
    return object;
  }

  void destroy(Object *object) {
    live.erase(object);
    count--;
    delete object;
  }

  cu_result check(Object *object) const {
    SIM_TRY(check_context());
    if (!live.count(object)) return refuse(ERROR_INVALID_HANDLE, "no such %s", kind);
    if (object->context != current_context())
      return refuse(ERROR_INVALID_HANDLE, "the %s belongs to another context", kind);
    return SUCCESS;
  }

  const std::set<Object *> &all() const { return live; }

private:
  const char *kind;
  std::atomic<long> &count;
  std::set<Object *> live;
};

// streams.cpp

using Command = std::function<cu_result()>;

// Queues a command, which runs at some time before the next wait for it. If it fails, the context
// faults.
cu_result enqueue(cu_stream stream, Command command);

// Runs all that is queued in the current context.
cu_result synchronize_context();

// modules.cpp

cu_result check_runs_here(const struct ImageHeader &image);

// memory.cpp

// Memory of the current context that the driver did not map, such as a module's variables.
void add_foreign_range(void *begin, size_t bytes);
void remove_foreign_range(void *begin);

// cuMemAllocManaged, which only an engine calls.
cu_result allocate_managed(cu_pointer *pointer, size_t bytes, unsigned flags);

// Runs a kernel with other GPUs' memory out of reach, then looks for writes around allocations.
cu_result with_memory_guarded(cu_context context, const Command &kernel);

} // namespace sim
