// One GPU, as the files of this folder see it.
#pragma once

#include "cuda/driver.h"
#include "runtime/device.h"

typedef struct gp_gpu {
  gp_device device;
  const gp_driver *driver;
  cu_device handle;
  int arch; // its own, where the target's may be an older one
  int multiprocessors;

  // Each is made on first use, and stays if a later step of the start fails.
  cu_context context;
  bool borrows_context; // it is an engine's, and not the primary one
  bool started;
  cu_result fault;       // that has spoilt the context for good
  cu_result last_result; // for GP_WITH_ROOM

  struct gp_staging *stagings; // pinned memory for transfers, the least recently used first
  struct {
    struct gp_image *retired;
    int64_t weight, collect_at;
  } images; // users' modules
} gp_gpu;

extern const gp_backend gp_cuda_backend;

// Gives whether a driver call went well; if not, fails with the right kind of error.
bool gp_gpu_check(gp_context *context, gp_gpu *gpu, cu_result result, const char *doing);
// Between these the GPU's context is current. Nothing that can run Lua may come between them.
bool gp_gpu_enter(gp_context *context, gp_gpu *gpu);
void gp_gpu_leave(gp_context *context, gp_gpu *gpu);

// Gives the result of a driver call. If the driver has no memory for it while our pool has some to
// spare, the pool is emptied and the call is made again.
#define GP_WITH_ROOM(context, gpu, call)                                                           \
  (gp_gpu_made_room(context, gpu, call) ? (call) : (gpu)->last_result)
bool gp_gpu_made_room(gp_context *context, gp_gpu *gpu, cu_result result);

// One driver call, in the GPU's context.
#define GP_GPU_CALL(context, gpu, doing, call)                                                     \
  do {                                                                                             \
    if (!gp_gpu_enter(context, gpu)) break;                                                        \
    gp_gpu_check(context, gpu, GP_WITH_ROOM(context, gpu, (gpu)->driver->call), doing);            \
    gp_gpu_leave(context, gpu);                                                                    \
  } while (0)

// Every kernel goes through here, after the uses of its memory have been declared. It is queued on
// the current stream, or recorded. Does nothing once the call has failed.
void gp_gpu_launch(gp_context *context, gp_gpu *gpu, const gp_launch *launch);

static inline cu_stream gp_gpu_stream(const gp_gpu *gpu) {
  return gpu->device.queues.at[gpu->device.queue].handle;
}
static inline cu_pointer gp_cu_pointer(const void *address) { return (uintptr_t)address; }
