// Device memory: the pool that it comes from, and the pressure that it puts on the collector.
#pragma once

#include "runtime/order.h"

typedef struct gp_external gp_external;

// A range of addresses. Its history outlives each use, so whoever takes it next follows the last.
typedef struct gp_allocation {
  void *data;
  int64_t bytes;
  gp_history history;
  struct gp_use *recorded; // its use by the innermost recording that has one
  int holders;             // its memory, and external memory of its addresses
  bool is_pooled;          // the pool is to free it
  struct gp_allocation *next_spare, *next_of_all, **link_of_all;
} gp_allocation;

enum { GP_SIZE_CLASSES = 64 * 16 };
typedef struct gp_pool {
  gp_allocation *spare[GP_SIZE_CLASSES], *allocations;
  int64_t bytes_spare, bytes_in_use, most_in_use;
} gp_pool;

struct gp_memory {
  gp_object object;
  gp_device *device;
  char *data; // an address on the device
  int64_t bytes;
  gp_allocation *allocation; // NULL if the memory is empty, freed or not the pool's
  gp_external *external;     // NULL unless it is borrowed
  gp_allocation **allocations;
  int allocation_count; // of those, which hold its history
  gp_memory *original;  // if it is a read-only alias
  int64_t recording;    // the number of the recording that made it, or 0
  bool freed, read_only;
  bool is_kept; // it was made and freed in one recording, so it lasts as long as that graph
  bool is_workspace;
};

// Not initialised. NULL once the call has failed. May run the collector. It counts as written on
// the current stream, so the call need declare no use of it.
gp_memory *gp_allocate(gp_context *context, gp_device *device, int64_t bytes);
// The address of memory that lasts until the call ends.
void *gp_scratch(gp_context *context, gp_device *device, int64_t bytes);
// The same memory, but it refuses writes.
gp_memory *gp_read_only(gp_context *context, gp_memory *memory);
// Gives the memory back now, however many views still refer to it. Never fails or waits.
void gp_free(gp_context *context, gp_memory *memory);
// Returns a device's spare memory to its owner.
void gp_trim(gp_context *context, gp_device *device);

// Among the files of this folder.
gp_memory *gp_memory_new(gp_context *context, gp_device *device, void *data, int64_t bytes);
// Completes a free, unless a recording still needs the memory.
void gp_give_back(gp_context *context, gp_memory *memory);
// With no holder. NULL, without failing, if the host has no room.
gp_allocation *gp_allocation_new(gp_device *device, void *data, int64_t bytes);
void gp_drop_allocation(gp_context *context, gp_device *device, gp_allocation *allocation);
// Gives the memory's allocation, and its hold on it; the pool will not free its addresses.
gp_allocation *gp_leave_pool(gp_context *context, gp_memory *memory);
