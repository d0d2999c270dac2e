// The one way by which code reaches a GPU. What the driver compiles is checked for errata.
#pragma once

#include "cuda/gpu.h"

// Loads a cubin or PTX, between gp_gpu_enter and gp_gpu_leave.
bool gp_load_code(gp_context *context, gp_gpu *gpu, const gp_text *code, cu_module *module);
