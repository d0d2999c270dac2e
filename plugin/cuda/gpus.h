// NVIDIA GPUs, as the rest of the module sees them.
#pragma once

#include "core/device.h"

enum { GP_OLDEST_ARCH = 75 };

gp_target gp_cuda_target(int arch);
// Adds the usable GPUs to the context, or tells it why there are none.
void gp_cuda_probe(gp_context *context);
// Fails unless NVRTC is there, and knows this very architecture.
void gp_cuda_check_arch(gp_context *context, int arch);
