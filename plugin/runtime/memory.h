// Device memory: the pool that it comes from, and the pressure that it puts on the collector.
#pragma once

#include "runtime/intervals.h"
#include "runtime/order.h"

typedef struct gp_external gp_external;

// A range of addresses. Its history outlives each use, so whoever takes it next follows the last.
typedef struct gp_allocation {
  gp_interval addresses; // first, so that the pool's tree leads to the allocation
  void *data;
  int64_t bytes;
  gp_history history;
  struct gp_use *recorded; // its use by the innermost recording that has one
  int holders;             // its memory, and external memory of its addresses
  bool is_pooled;          // the pool is to free it
  struct gp_allocation *next_spare;
} gp_allocation;

enum { GP_SIZE_CLASSES = 64 * 16 };
typedef struct gp_pool {
  gp_allocation *spare[GP_SIZE_CLASSES];
  gp_interval *allocations;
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
  bool awaits_launch;   // it was made in a recording, and nothing has written it since
  bool is_blank;        // it is from gp.empty, so a script may be about to fill it
  bool needs_idle_gpus; // it is managed, on the CPU; see a device's `excludes_host`
  int64_t *counted_in;  // the total that its bytes are a part of, if any
};

// Not initialised. NULL once the call has failed. May run the collector. It counts as written on
// the current stream, so the call need declare no use of it.
gp_memory *gp_allocate(gp_context *context, gp_device *device, int64_t bytes);
// The same, but NULL with no failure if there is no room.
gp_memory *gp_try_allocate(gp_context *context, gp_device *device, int64_t bytes);
// The collector sees a buffer as a few bytes, so it is run as memory grows: here, by `bytes`.
void gp_collect_if_due(gp_context *context, int64_t bytes);
// Has borrowed memory count toward that too.
void gp_take_charge(gp_context *context, gp_memory *memory);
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
// Gives the memory's allocation, and its hold on it; the pool will not free its addresses. The
// bytes count as live for as long as the memory lasts.
gp_allocation *gp_leave_pool(gp_memory *memory);
