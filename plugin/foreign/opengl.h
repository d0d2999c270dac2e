// A buffer object of the host's current OpenGL context. A GPU that OpenGL runs on maps it into its
// own memory; otherwise OpenGL maps it into the host's.
#pragma once

#include "runtime/device.h"

typedef struct gp_gl_buffer {
  gp_object object;
  unsigned name;
  int64_t bytes;
  gp_device *device;
  void *resource; // the GPU's name for it, or NULL
  bool is_mapped;
} gp_gl_buffer;

// Its first `bytes`, for the call's device. NULL once the call has failed.
gp_gl_buffer *gp_share_gl_buffer(gp_context *context, unsigned name, int64_t bytes);
// Gives an address of the device's if there is a `resource`, and else of the host's.
void *gp_map_gl_buffer(gp_context *context, gp_gl_buffer *buffer);
void gp_unmap_gl_buffer(gp_context *context, gp_gl_buffer *buffer);
