// The launches that make up each engine on the GPU.
#pragma once

#include "core/device.h"

// A larger request is uploaded, and passed by its address.
enum { GP_MAX_ARGUMENT_BYTES = 3968 };

void gp_cuda_run(const gp_job *job);
