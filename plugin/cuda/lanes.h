// Lanes as CUDA streams, and marks as events. core/device.h says what each function does.
#pragma once

#include "cuda/gpu.h"

void gp_cuda_open_lane(gp_context *context, gp_device *device, gp_lane *lane);
void gp_cuda_check_handle(gp_context *context, gp_device *device, void *handle);
void gp_cuda_mark(gp_context *context, gp_device *device, const gp_lane *lane, void **event);
void gp_cuda_follow(gp_context *context, gp_device *device, const gp_lane *lane, void *event);
bool gp_cuda_reach(gp_context *context, gp_device *device, void *event, bool waits);
bool gp_cuda_finish(gp_context *context, gp_device *device, const gp_lane *lane, bool waits);
void gp_cuda_drain(gp_device *device);
void *gp_cuda_mark_time(gp_context *context, gp_device *device);
double gp_cuda_seconds_since(gp_context *context, gp_device *device, void *mark);

// Waits, and closes those that no stream goes to.
void gp_cuda_trim_lanes(gp_gpu *gpu);
void gp_cuda_close_lanes(gp_gpu *gpu);
