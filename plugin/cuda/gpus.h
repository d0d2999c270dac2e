// NVIDIA GPUs, as the rest of the module sees them.
#pragma once

#include "runtime/device.h"

enum { GP_OLDEST_ARCH = 75 };

gp_target gp_cuda_target(int arch);
// Adds the usable GPUs to the context, or tells it why there are none.
void gp_cuda_probe(gp_context *context);
// The driver and NVRTC, which this opens. A path is empty if the library was not found.
typedef struct gp_cuda_library {
  const char *path;
  int version; // 1000 * major + 10 * minor
} gp_cuda_library;

gp_cuda_library gp_cuda_driver_library(void);
gp_cuda_library gp_cuda_compiler_library(void);
// Fails unless NVRTC is there, and knows this very architecture.
void gp_cuda_check_arch(gp_context *context, int arch);
