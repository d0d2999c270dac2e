// Moving bytes between the host and a GPU. runtime/device.h says what each function does.
#pragma once

#include "cuda/gpu.h"

void gp_cuda_transfer(gp_context *context, gp_device *device, gp_direction direction, void *to,
                      const void *from, int64_t bytes);
void gp_cuda_send(gp_context *context, gp_device *device, gp_delivery *delivery, const void *from);
void gp_cuda_receive(gp_context *context, gp_device *device, gp_delivery *delivery, bool waits);
void gp_cuda_abandon(gp_delivery *delivery);
void gp_cuda_free_stagings(gp_device *device);
