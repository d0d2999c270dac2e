// What the driver knows of other people's memory, and contexts that are not ours.
#pragma once

#include "runtime/device.h"

typedef struct gp_location {
  enum { GP_IN_HOST, GP_IN_PINNED, GP_IN_MANAGED, GP_IN_GPU } kind;
  void *host_address; // of pinned memory, which a GPU may know by another
  // These only in a GPU.
  int ordinal;
  void *context; // NULL if any on that GPU will do
  int64_t bytes_left;
} gp_location;

// Starts the driver, if there is one. Whatever it does not know is the host's.
gp_location gp_locate(const void *address);
bool gp_reaches(const gp_device *device, const gp_location *location);
// Where a device that has been started finds the memory. Fails if it is pinned, but not mapped.
void *gp_address_on(gp_context *context, gp_device *device, const gp_location *location,
                    void *address);
// To be told when managed memory is wrapped: sets `excludes_host` in the GPUs that need it, and
// gives whether there are any.
bool gp_note_managed_memory(gp_context *context);
// Whether the memory is in another context of this GPU, which has been started.
bool gp_is_in_other_context(const gp_device *device, const gp_location *location);
int gp_gpu_ordinal(const gp_device *device);
void gp_gpu_borrow_context(gp_context *context, gp_device *device, void *theirs);

// An allocation that may outlive its device, with a hold on its context.
typedef struct gp_orphan {
  void *data, *context;
  int retained_gpu; // negative if the context is an engine's
} gp_orphan;

bool gp_orphan_start(gp_context *context, gp_device *device, gp_orphan *orphan);
// Frees `data`, if it has been set. On any thread.
void gp_orphan_end(const gp_orphan *orphan);
