#include "core/memory.h"

#include "core/device.h"

#include <stdlib.h>

// How much garbage, and how much spare memory, is never worth acting on.
static const int64_t slack = (int64_t)64 << 20;

// Sixteen sizes to each doubling, so a block wastes at most a sixteenth.
static int size_class(int64_t *bytes) {
  *bytes = gp_round_up(*bytes, 256);
  const int shift = 63 - __builtin_clzll((uint64_t)*bytes) - 4;
  const int64_t steps = gp_divide_up(*bytes, (int64_t)1 << shift);
  *bytes = steps << shift;
  return shift * 16 + (int)steps;
}

static void return_block(gp_context *context, gp_memory *memory) {
  gp_block *block = memory->block;
  if (!block) return;
  memory->block = NULL;
  gp_pool *pool = &memory->device->pool;
  gp_block **list = &pool->spare[size_class(&block->bytes)];
  block->next = *list;
  *list = block;
  pool->bytes_spare += block->bytes;
  pool->bytes_in_use -= block->bytes;
  context->stats.bytes_pooled += block->bytes;
  context->stats.bytes_live -= memory->bytes;
  context->collect_at = gp_min(context->collect_at, 4 * context->stats.bytes_live + 4 * slack);
}

static void destroy_memory(gp_context *context, gp_object *object) {
  return_block(context, (gp_memory *)object);
}

void gp_free(gp_context *context, gp_memory *memory) {
  memory->freed = true;
  // An interrupted call may have its address; the block then goes with the last reference.
  if (!context->call) return_block(context, memory);
}

void gp_trim(gp_context *context, gp_device *device) {
  gp_pool *pool = &device->pool;
  if (!pool->bytes_spare) return;
  device->backend->drain(device);
  for (int size = 0; size < GP_SIZE_CLASSES; size++) {
    while (pool->spare[size]) {
      gp_block *block = pool->spare[size];
      pool->spare[size] = block->next;
      device->backend->release(device, block->data);
      free(block);
    }
  }
  context->stats.bytes_pooled -= pool->bytes_spare;
  pool->bytes_spare = 0;
}

// NULL if there is no room, which is not yet a failure.
static gp_block *take_block(gp_context *context, gp_device *device, int64_t bytes) {
  gp_pool *pool = &device->pool;
  const int64_t limit = context->settings.memory_limit;
  if (limit && context->stats.bytes_live + bytes > limit) return NULL;
  gp_block **list = &pool->spare[size_class(&bytes)], *block = *list;
  if (block) {
    *list = block->next;
    pool->bytes_spare -= bytes;
    context->stats.bytes_pooled -= bytes;
    return block;
  }

  const int64_t room = gp_min(limit ? limit : device->memory, device->memory) - pool->bytes_in_use;
  if (pool->bytes_spare > gp_min(pool->most_in_use + slack, room - bytes)) gp_trim(context, device);
  if (pool->bytes_in_use + bytes > device->memory || !(block = malloc(sizeof *block))) return NULL;
  *block = (gp_block){device->backend->allocate(context, device, bytes), bytes, NULL};
  if (block->data) return block;
  free(block);
  return NULL;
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

gp_memory *gp_allocate(gp_context *context, gp_device *device, int64_t bytes) {
  gp_memory *memory = gp_object_new(context, sizeof *memory, destroy_memory);
  if (!memory || !gp_device_ready(context, device)) return NULL;
  memory->device = device;
  if (bytes == 0) return memory;

  // The collector sees a buffer as a few bytes, so it is run as device memory grows.
  gp_stats *stats = &context->stats;
  const bool could_fit = bytes <= device->memory;
  if (could_fit && context->settings.auto_collect &&
      stats->bytes_live + bytes > context->collect_at + slack) {
    context->collect(context, false);
    context->collect_at = 2 * (stats->bytes_live + bytes);
  }
  gp_block *block = could_fit ? take_block(context, device, bytes) : NULL;
  if (!block && could_fit && !gp_failed(context)) {
    context->collect(context, true);
    if (!(block = take_block(context, device, bytes))) {
      gp_trim(context, device);
      block = take_block(context, device, bytes);
    }
  }
  if (!block) {
    fail_out_of_memory(context, device, bytes);
    return NULL;
  }

  memory->block = block;
  memory->data = block->data;
  memory->bytes = bytes;
  device->pool.bytes_in_use += block->bytes;
  device->pool.most_in_use = gp_max(device->pool.most_in_use, device->pool.bytes_in_use);
  stats->bytes_live += bytes;
  stats->bytes_peak = gp_max(stats->bytes_peak, stats->bytes_live);
  return memory;
}

void *gp_scratch(gp_context *context, gp_device *device, int64_t bytes) {
  const gp_memory *memory = gp_allocate(context, device, bytes);
  return memory ? memory->data : NULL;
}

// No script owns a workspace, so it counts as pooled rather than live.
static void count_as_pooled(gp_context *context, const gp_memory *memory, int sign) {
  if (!memory) return;
  context->stats.bytes_live -= sign * memory->bytes;
  context->stats.bytes_pooled += sign * memory->bytes;
}

void gp_replace_workspace(gp_context *context, gp_device *device, int64_t bytes) {
  gp_memory *fresh = bytes ? gp_retain(gp_allocate(context, device, bytes)) : NULL;
  count_as_pooled(context, device->workspace, -1);
  gp_release(context, device->workspace);
  device->workspace = fresh;
  count_as_pooled(context, fresh, 1);
}
