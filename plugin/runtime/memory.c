#include "runtime/memory.h"

#include "runtime/external.h"
#include "runtime/graph.h"

#include <stdlib.h>

// How much garbage, and how much spare memory, is never worth acting on.
static const int64_t slack = (int64_t)64 << 20;

// Sixteen sizes to each doubling, so an allocation wastes at most a sixteenth.
static int size_class(int64_t *bytes) {
  *bytes = gp_round_up(*bytes, 256);
  const int shift = 63 - __builtin_clzll((uint64_t)*bytes) - 4;
  const int64_t steps = gp_divide_up(*bytes, (int64_t)1 << shift);
  *bytes = steps << shift;
  return shift * 16 + (int)steps;
}

gp_allocation *gp_allocation_new(gp_device *device, void *data, int64_t bytes) {
  gp_allocation *allocation = malloc(sizeof *allocation);
  if (!allocation) return NULL;
  *allocation = (gp_allocation){
      .addresses = {.start = (uintptr_t)data, .end = (uintptr_t)data + (uintptr_t)bytes},
      .data = data,
      .bytes = bytes};
  device->pool.allocations = gp_interval_insert(device->pool.allocations, &allocation->addresses);
  return allocation;
}

static void forget_allocation(gp_device *device, gp_allocation *allocation) {
  device->pool.allocations = gp_interval_remove(device->pool.allocations, &allocation->addresses);
  free(allocation);
}

void gp_drop_allocation(gp_context *context, gp_device *device, gp_allocation *allocation) {
  if (--allocation->holders) return;
  if (!allocation->is_pooled) {
    forget_allocation(device, allocation);
    return;
  }
  gp_pool *pool = &device->pool;
  gp_allocation **list = &pool->spare[size_class(&allocation->bytes)];
  allocation->next_spare = *list;
  *list = allocation;
  pool->bytes_spare += allocation->bytes;
  pool->bytes_in_use -= allocation->bytes;
  context->stats.bytes_pooled += allocation->bytes;
}

static gp_allocation *detach_allocation(gp_memory *memory) {
  gp_allocation *allocation = memory->allocation;
  memory->allocation = NULL;
  return allocation;
}

gp_allocation *gp_leave_pool(gp_memory *memory) {
  gp_allocation *allocation = detach_allocation(memory);
  allocation->is_pooled = false;
  memory->device->pool.bytes_in_use -= allocation->bytes;
  return allocation;
}

static int64_t bytes_in_charge(const gp_context *context) {
  return context->stats.bytes_live + context->bytes_given;
}

static void let_go(gp_context *context, gp_memory *memory) {
  memory->allocation_count = 0;
  if (memory->counted_in) {
    *memory->counted_in -= memory->bytes;
    memory->counted_in = NULL;
    context->collect_at = gp_min(context->collect_at, 4 * bytes_in_charge(context) + 4 * slack);
  }
  if (memory->allocation) gp_drop_allocation(context, memory->device, detach_allocation(memory));
  if (memory->external) gp_retire_external(context, memory);
}

static void destroy_memory(gp_context *context, gp_object *object) {
  gp_memory *memory = (gp_memory *)object;
  let_go(context, memory);
  gp_release(context, memory->original);
}

gp_memory *gp_memory_new(gp_context *context, gp_device *device, void *data, int64_t bytes) {
  gp_memory *memory = gp_object_new(context, sizeof *memory, destroy_memory);
  if (memory)
    *memory = (gp_memory){memory->object, device, data, bytes, .allocations = &memory->allocation};
  return memory;
}

gp_memory *gp_read_only(gp_context *context, gp_memory *memory) {
  gp_memory *alias = gp_memory_new(context, memory->device, memory->data, memory->bytes);
  if (!alias) return NULL;
  alias->original = gp_retain(memory->original ? memory->original : memory);
  alias->read_only = true;
  return alias;
}

void gp_give_back(gp_context *context, gp_memory *memory) {
  for (int k = 0; k < memory->allocation_count; k++)
    if (memory->allocations[k]->recorded) return;
  if (!memory->is_kept) let_go(context, memory);
}

void gp_free(gp_context *context, gp_memory *memory) {
  memory->freed = true;
  memory->is_kept = context->recording && memory->recording == gp_recording_number(context, true);
  // An interrupted call may have its address; the allocation then goes with the last reference.
  if (!context->call) gp_give_back(context, memory);
}

void gp_trim(gp_context *context, gp_device *device) {
  gp_pool *pool = &device->pool;
  if (!pool->bytes_spare) return;
  device->backend->drain(device);
  for (int size = 0; size < GP_SIZE_CLASSES; size++) {
    while (pool->spare[size]) {
      gp_allocation *allocation = pool->spare[size];
      pool->spare[size] = allocation->next_spare;
      device->backend->release(device, allocation->data);
      forget_allocation(device, allocation);
    }
  }
  context->stats.bytes_pooled -= pool->bytes_spare;
  pool->bytes_spare = 0;
}

static bool is_busy_elsewhere(const gp_device *device, const gp_allocation *allocation) {
  return device->queues.others && (gp_must_wait(device, allocation->history.written) ||
                                   gp_must_wait(device, allocation->history.read));
}

// Taking an allocation that another stream may still be using is safe, but makes this one wait for
// it. So that is done only if memory is short, or there are more such allocations than the streams
// explain.
static gp_allocation **choose_spare(const gp_device *device, gp_allocation **list, bool is_short) {
  const int enough = 8 * (__builtin_popcountll(device->queues.others) + 1);
  gp_allocation **oldest = NULL;
  int busy = 0;
  for (gp_allocation **link = list; *link && busy < enough; link = &(*link)->next_spare, busy++) {
    if (!is_busy_elsewhere(device, *link)) return link;
    oldest = link;
  }
  return is_short || busy == enough ? oldest : NULL;
}

// NULL if there is no room, which is not yet a failure.
static gp_allocation *take_allocation(gp_context *context, gp_device *device, int64_t bytes) {
  gp_pool *pool = &device->pool;
  const int64_t limit = context->settings.memory_limit;
  if (limit && context->stats.bytes_live + bytes > limit) return NULL;
  gp_allocation **list = &pool->spare[size_class(&bytes)];
  const int64_t room = gp_min(limit ? limit : device->memory, device->memory) - pool->bytes_in_use;
  const bool is_short = pool->bytes_spare > gp_min(pool->most_in_use + slack, room - bytes);
  gp_allocation **link = choose_spare(device, list, is_short);
  if (link) {
    gp_allocation *allocation = *link;
    *link = allocation->next_spare;
    pool->bytes_spare -= bytes;
    context->stats.bytes_pooled -= bytes;
    return allocation;
  }

  if (is_short) gp_trim(context, device);
  if (pool->bytes_in_use + bytes > device->memory) return NULL;
  void *data = device->backend->allocate(context, device, bytes);
  gp_allocation *allocation = data ? gp_allocation_new(device, data, bytes) : NULL;
  if (allocation)
    allocation->is_pooled = true;
  else if (data)
    device->backend->release(device, data);
  return allocation;
}

// A Lua value that owns borrowed memory is let go only once the borrower has been collected and its
// work is done. It takes another collection to free the owner, which may be a borrower itself.
static void collect(gp_context *context, bool forced) {
  enum { MOST_ROUNDS = 8 };
  for (int round = 0; round < MOST_ROUNDS; round++) {
    const int64_t before = context->anchors_dropped;
    context->collect(context, forced);
    bool has_let_go = context->anchors_dropped != before;
    for (int k = 0; k < context->device_count && (forced || has_let_go); k++)
      has_let_go |= gp_wait_for_retired(context, context->devices[k]);
    if (!has_let_go) return;
  }
}

void gp_collect_if_due(gp_context *context, int64_t bytes) {
  if (gp_failed(context) || !context->settings.auto_collect ||
      bytes_in_charge(context) + bytes <= context->collect_at + slack)
    return;
  collect(context, false);
  context->collect_at = 2 * (bytes_in_charge(context) + bytes);
}

void gp_take_charge(gp_context *context, gp_memory *memory) {
  memory->counted_in = &context->bytes_given;
  context->bytes_given += memory->bytes;
}

static void fail_out_of_memory(gp_context *context, const gp_device *device, int64_t bytes) {
  const int64_t limit = context->settings.memory_limit;
  const bool limited = limit && context->stats.bytes_live + bytes > limit;
  gp_fail(context, GP_MEMORY,
          "no room for %lld bytes on %s: %lld are in use, and the limit, %s, is %lld; free "
          "buffers, or work on fewer items at a time",
          (long long)bytes, device->name, (long long)context->stats.bytes_live,
          limited ? "memory_limit" : "the device's memory",
          (long long)(limited ? limit : device->memory));
}

gp_memory *gp_try_allocate(gp_context *context, gp_device *device, int64_t bytes) {
  gp_memory *memory = gp_memory_new(context, device, NULL, 0);
  if (!memory || !gp_device_started(context, device)) return NULL;
  memory->recording = gp_recording_number(context, true);
  if (bytes == 0) return memory;

  gp_stats *stats = &context->stats;
  const bool could_fit = bytes <= device->memory;
  if (could_fit) gp_collect_if_due(context, bytes);
  gp_allocation *allocation = could_fit ? take_allocation(context, device, bytes) : NULL;
  if (!allocation && could_fit && !gp_failed(context)) {
    collect(context, true);
    if (!(allocation = take_allocation(context, device, bytes))) {
      gp_trim(context, device);
      allocation = take_allocation(context, device, bytes);
    }
  }
  if (!allocation) return NULL;

  allocation->holders = 1;
  memory->allocation = allocation;
  memory->allocation_count = 1;
  memory->data = allocation->data;
  memory->bytes = bytes;
  device->pool.bytes_in_use += allocation->bytes;
  device->pool.most_in_use = gp_max(device->pool.most_in_use, device->pool.bytes_in_use);
  memory->counted_in = &stats->bytes_live;
  stats->bytes_live += bytes;
  stats->bytes_peak = gp_max(stats->bytes_peak, stats->bytes_live);
  memory->awaits_launch = context->recording;
  if (context->recording)
    gp_record_allocation(context, memory);
  else
    gp_order_history(context, device, &allocation->history, true);
  return gp_failed(context) ? NULL : memory;
}

gp_memory *gp_allocate(gp_context *context, gp_device *device, int64_t bytes) {
  gp_memory *memory = gp_try_allocate(context, device, bytes);
  if (!memory && !gp_failed(context)) fail_out_of_memory(context, device, bytes);
  return memory;
}

void *gp_scratch(gp_context *context, gp_device *device, int64_t bytes) {
  if (gp_failed(context)) return NULL;
  // Not for buffers: a script may write to one between launches, and earlier calls would spoil
  // that.
  const gp_memory *memory = context->recording ? gp_recorded_scratch(context, device, bytes) : NULL;
  if (!memory) memory = gp_allocate(context, device, bytes);
  return gp_failed(context) ? NULL : memory->data;
}
