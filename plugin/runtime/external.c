#include "runtime/external.h"

#include "runtime/device.h"

#include <stdlib.h>

// It holds every allocation that it overlaps, and one of them covers it. So two external memory
// that overlap have an allocation in common, and with it a history.
struct gp_external {
  gp_owner owner;
  gp_stamp work; // once it has ended, all that may still touch it
  gp_external *next;
  int allocation_count;
  gp_allocation *allocations[];
};

typedef struct survey {
  gp_interval wanted;
  int overlapped;
  bool is_covered, is_freed;
} survey;

static void survey_allocation(gp_interval *found, void *closure) {
  survey *so_far = closure;
  so_far->overlapped++;
  so_far->is_covered |= found->start <= so_far->wanted.start && so_far->wanted.end <= found->end;
  so_far->is_freed |= !((gp_allocation *)found)->holders;
}

static void hold_allocation(gp_interval *found, void *closure) {
  gp_external *external = closure;
  gp_allocation *allocation = (gp_allocation *)found;
  allocation->holders++;
  external->allocations[external->allocation_count++] = allocation;
}

static gp_external *new_external(gp_context *context, int allocations, gp_owner owner) {
  gp_external *external =
      gp_failed(context) ? NULL : malloc(sizeof *external + allocations * sizeof(gp_allocation *));
  if (external)
    *external = (gp_external){.owner = owner};
  else
    gp_fail_host_memory(context);
  return external;
}

static void attach(gp_memory *memory, gp_external *external) {
  memory->external = external;
  memory->allocations = external->allocations;
  memory->allocation_count = external->allocation_count;
}

gp_memory *gp_import_memory(gp_context *context, gp_device *device, void *data, int64_t bytes,
                            gp_owner owner) {
  if (!gp_device_ready(context, device)) return NULL;
  gp_release_retired(context, device);
  const uintptr_t start = (uintptr_t)data, end = start + (uintptr_t)bytes;
  survey found = {.wanted = {.start = start, .end = end}};
  gp_visit_overlaps(device->pool.allocations, start, end, survey_allocation, &found);
  if (found.is_freed)
    gp_fail(context, GP_STATE, "the address is that of a buffer that has been freed");

  gp_memory *memory = gp_memory_new(context, device, data, bytes);
  gp_external *external = new_external(context, found.overlapped + 1, owner);
  if (!external) return NULL;
  gp_allocation *own = found.is_covered ? NULL : gp_allocation_new(device, data, bytes);
  if (!found.is_covered && !own) {
    free(external);
    gp_fail_host_memory(context);
    return NULL;
  }
  gp_visit_overlaps(device->pool.allocations, start, end, hold_allocation, external);
  if (own && !bytes) hold_allocation(&own->addresses, external); // which overlaps nothing
  attach(memory, external);
  return memory;
}

bool gp_hand_over(gp_context *context, gp_memory *memory, gp_owner owner) {
  if (memory->original) memory = memory->original;
  if (memory->freed || memory->external)
    gp_fail(context, GP_STATE, "a buffer that is freed or borrowed cannot be handed over");
  gp_external *external = new_external(context, 1, owner);
  if (!external) return false;
  if (memory->allocation)
    external->allocations[external->allocation_count++] = gp_leave_pool(memory);
  attach(memory, external);
  return true;
}

const gp_owner *gp_owner_of(const gp_memory *memory) {
  if (memory->original) memory = memory->original;
  return memory->external ? &memory->external->owner : NULL;
}

static void release_external(gp_context *context, gp_device *device, gp_external *external) {
  const gp_owner owner = external->owner;
  for (int k = 0; k < external->allocation_count; k++)
    gp_drop_allocation(context, device, external->allocations[k]);
  free(external);
  if (owner.release) owner.release(owner.closure);
}

void gp_retire_external(gp_context *context, gp_memory *memory) {
  gp_device *device = memory->device;
  gp_external *external = memory->external;
  memory->external = NULL;
  context->anchors_dropped += external->owner.is_anchor;
  for (int k = 0; k < external->allocation_count; k++) {
    const gp_history *history = &external->allocations[k]->history;
    external->work.queues |= history->written.queues | history->read.queues;
    if (history->written.time > external->work.time) external->work.time = history->written.time;
    if (history->read.time > external->work.time) external->work.time = history->read.time;
  }
  if (gp_is_finished(NULL, device, external->work)) {
    release_external(context, device, external);
    return;
  }
  external->next = device->retired_externals;
  device->retired_externals = external;
}

// A release may call back in, so those that are due are set apart first.
static void release_due(gp_context *context, gp_device *device, bool all) {
  gp_external *due = NULL;
  for (gp_external **link = &device->retired_externals; *link;) {
    gp_external *external = *link;
    if (!all && !gp_is_finished(NULL, device, external->work)) {
      link = &external->next;
      continue;
    }
    *link = external->next;
    external->next = due;
    due = external;
  }
  while (due) {
    gp_external *external = due;
    due = external->next;
    release_external(context, device, external);
  }
}

void gp_release_retired(gp_context *context, gp_device *device) {
  if (!device->retired_externals) return;
  uint64_t queues = 0;
  for (const gp_external *external = device->retired_externals; external; external = external->next)
    if (!gp_is_finished(NULL, device, external->work)) queues |= external->work.queues;
  while (queues)
    gp_is_finished(context, device, (gp_stamp){(uint64_t)1 << gp_next_queue(&queues), UINT64_MAX});
  release_due(context, device, false);
}

bool gp_wait_for_retired(gp_context *context, gp_device *device) {
  if (!device->retired_externals) return false;
  device->backend->drain(device);
  release_due(context, device, true);
  return true;
}

void gp_release_all_retired(gp_context *context, gp_device *device) {
  while (device->retired_externals) release_due(context, device, true);
}
