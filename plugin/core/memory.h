// Device memory: the pool that it comes from, and the pressure that it puts on the collector.
#pragma once

#include "core/context.h"

typedef struct gp_block {
  void *data;
  int64_t bytes;
  struct gp_block *next;
} gp_block;

// Spare blocks by size. A device's work is in order, so a block can be reused as soon as it is
// free.
enum { GP_SIZE_CLASSES = 64 * 16 };
typedef struct gp_pool {
  gp_block *spare[GP_SIZE_CLASSES];
  int64_t bytes_spare, bytes_in_use, most_in_use;
} gp_pool;

typedef struct gp_memory {
  gp_object object;
  gp_device *device;
  char *data; // an address on the device
  int64_t bytes;
  gp_block *block; // NULL if the memory is empty, freed or not the pool's
  bool freed;
} gp_memory;

// Not initialised. NULL once the call has failed. May run the collector.
gp_memory *gp_allocate(gp_context *context, gp_device *device, int64_t bytes);
// The address of memory that lasts until the call ends.
void *gp_scratch(gp_context *context, gp_device *device, int64_t bytes);
// Gives the memory back now, however many views still refer to it. Never fails or waits.
void gp_free(gp_context *context, gp_memory *memory);
// Gives the device a new workspace, or with 0 bytes none.
void gp_replace_workspace(gp_context *context, gp_device *device, int64_t bytes);
// Returns a device's spare memory to its owner.
void gp_trim(gp_context *context, gp_device *device);
