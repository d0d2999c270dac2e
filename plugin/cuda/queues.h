// Queues as CUDA streams, and marks as events. runtime/device.h says what each function does.
#pragma once

#include "cuda/gpu.h"

void gp_cuda_open_queue(gp_context *context, gp_device *device, gp_queue *queue);
void gp_cuda_check_handle(gp_context *context, gp_device *device, void *handle);
void gp_cuda_record_event(gp_context *context, gp_device *device, const gp_queue *queue,
                          void **event);
void gp_cuda_wait_event(gp_context *context, gp_device *device, const gp_queue *queue, void *event);
bool gp_cuda_sync_event(gp_context *context, gp_device *device, void *event, bool waits);
bool gp_cuda_sync_queue(gp_context *context, gp_device *device, const gp_queue *queue, bool waits);
void gp_cuda_drain(gp_device *device);
void *gp_cuda_start_timer(gp_context *context, gp_device *device);
double gp_cuda_stop_timer(gp_context *context, gp_device *device, void *timer);

// Waits, and closes those that no stream goes to.
void gp_cuda_trim_queues(gp_gpu *gpu);
void gp_cuda_close_queues(gp_gpu *gpu);
