// Recorded graphs as CUDA's. runtime/device.h says what each function does.
#pragma once

#include "cuda/gpu.h"

const char *gp_cuda_why_no_loops(const gp_context *context, const gp_device *device);
void *gp_cuda_build_graph(gp_context *context, gp_device *device, const gp_graph *graph);
void gp_cuda_launch_graph(gp_context *context, gp_device *device, const gp_graph *graph);
void gp_cuda_destroy_graph(gp_device *device, void *executable);
