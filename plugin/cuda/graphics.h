// OpenGL's buffers in a GPU's own address space.
#pragma once

#include "runtime/device.h"

// NULL, without failing, if the driver will not have it: OpenGL runs on another GPU, say.
void *gp_cuda_register_gl(gp_context *context, gp_device *device, unsigned name);
void gp_cuda_unregister_gl(gp_device *device, void *resource);
// The current stream's work between these two follows earlier drawing, and later drawing follows
// it.
void *gp_cuda_map_gl(gp_context *context, gp_device *device, void *resource, int64_t *bytes);
void gp_cuda_unmap_gl(gp_context *context, gp_device *device, void *resource);
