// A user's module as the driver holds it. It stays loaded while any memory that it lent is in use.
#pragma once

#include "runtime/device.h"

typedef struct gp_image gp_image;

typedef struct gp_loaded_kernel {
  void *handle; // NULL until it has been looked up
  gp_resources resources;
  int most_threads, most_dynamic_bytes;
  int dynamic_bytes; // that the driver has been told to allow
} gp_loaded_kernel;

// Gives memory of no bytes that stands for the code, so that whatever uses it keeps `image` loaded.
// `weight` is about how many bytes loading takes. NULL once the call has failed. May run the
// collector.
gp_memory *gp_load_image(gp_context *context, gp_device *device, const gp_text *code,
                         int64_t weight, gp_image **image);
// The variable's memory, at the address that the driver gives. NULL once the call has failed.
gp_memory *gp_image_variable(gp_context *context, gp_image *image, const char *symbol);
void gp_image_function(gp_context *context, gp_image *image, const char *symbol,
                       gp_loaded_kernel *function);
void gp_image_launch(gp_context *context, gp_image *image, gp_loaded_kernel *function,
                     const gp_launch *launch);

// Unloading may wait, which a finalizer must not, so it is left to this.
void gp_unload_retired_images(gp_device *device);
