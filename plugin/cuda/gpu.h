// One GPU, as the files of this folder see it.
#pragma once

#include "core/device.h"
#include "cuda/driver.h"

typedef struct gp_gpu {
  gp_device device;
  const gp_driver *driver;
  cu_device handle;
  int multiprocessors;

  // Each is made on first use, and stays if a later step of the start fails.
  cu_context context;
  cu_stream stream;
  bool started;
  cu_result fault; // that has spoilt the context for good

  int64_t launches_on_workspace;
} gp_gpu;

extern const gp_backend gp_cuda_backend;

// Gives whether a driver call went well; if not, fails with the right kind of error.
bool gp_gpu_check(gp_context *context, gp_gpu *gpu, cu_result result, const char *doing);
// Between these the GPU's context is current. Nothing that can run Lua may come between them.
bool gp_gpu_enter(gp_context *context, gp_gpu *gpu);
void gp_gpu_leave(gp_context *context, gp_gpu *gpu);

static inline cu_pointer gp_cu_pointer(const void *address) { return (uintptr_t)address; }
