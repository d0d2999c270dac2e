#include "core/memory.h"

#include "core/graph.h"
#include "core/loan.h"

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

gp_block *gp_block_new(gp_device *device, void *data, int64_t bytes) {
  gp_block *block = malloc(sizeof *block), **first = &device->pool.blocks;
  if (!block) return NULL;
  *block = (gp_block){data, bytes, .next_of_all = *first, .link_of_all = first};
  if (*first) (*first)->link_of_all = &block->next_of_all;
  return *first = block;
}

static void forget_block(gp_block *block) {
  *block->link_of_all = block->next_of_all;
  if (block->next_of_all) block->next_of_all->link_of_all = block->link_of_all;
  free(block);
}

void gp_drop_block(gp_context *context, gp_device *device, gp_block *block) {
  if (--block->holders) return;
  if (!block->is_pooled) {
    forget_block(block);
    return;
  }
  gp_pool *pool = &device->pool;
  gp_block **list = &pool->spare[size_class(&block->bytes)];
  block->next_spare = *list;
  *list = block;
  pool->bytes_spare += block->bytes;
  pool->bytes_in_use -= block->bytes;
  context->stats.bytes_pooled += block->bytes;
}

static gp_block *detach_block(gp_context *context, gp_memory *memory) {
  gp_block *block = memory->block;
  memory->block = NULL;
  context->stats.bytes_live -= memory->bytes;
  context->collect_at = gp_min(context->collect_at, 4 * context->stats.bytes_live + 4 * slack);
  return block;
}

gp_block *gp_leave_pool(gp_context *context, gp_memory *memory) {
  gp_block *block = detach_block(context, memory);
  block->is_pooled = false;
  memory->device->pool.bytes_in_use -= block->bytes;
  return block;
}

static void let_go(gp_context *context, gp_memory *memory) {
  memory->block_count = 0;
  if (memory->block) gp_drop_block(context, memory->device, detach_block(context, memory));
  if (memory->loan) gp_end_loan(context, memory);
}

static void destroy_memory(gp_context *context, gp_object *object) {
  gp_memory *memory = (gp_memory *)object;
  let_go(context, memory);
  gp_release(context, memory->original);
}

gp_memory *gp_memory_new(gp_context *context, gp_device *device, void *data, int64_t bytes) {
  gp_memory *memory = gp_object_new(context, sizeof *memory, destroy_memory);
  if (memory) *memory = (gp_memory){memory->object, device, data, bytes, .blocks = &memory->block};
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
  for (int k = 0; k < memory->block_count; k++)
    if (memory->blocks[k]->recorded) return;
  if (!memory->is_kept) let_go(context, memory);
}

void gp_free(gp_context *context, gp_memory *memory) {
  memory->freed = true;
  memory->is_kept = context->recording && memory->recording == gp_recording_number(context, true);
  // An interrupted call may have its address; the block then goes with the last reference.
  if (!context->call) gp_give_back(context, memory);
}

void gp_trim(gp_context *context, gp_device *device) {
  gp_pool *pool = &device->pool;
  if (!pool->bytes_spare) return;
  device->backend->drain(device);
  for (int size = 0; size < GP_SIZE_CLASSES; size++) {
    while (pool->spare[size]) {
      gp_block *block = pool->spare[size];
      pool->spare[size] = block->next_spare;
      device->backend->release(device, block->data);
      forget_block(block);
    }
  }
  context->stats.bytes_pooled -= pool->bytes_spare;
  pool->bytes_spare = 0;
}

static bool is_busy_elsewhere(const gp_device *device, const gp_block *block) {
  return device->lanes.others && (gp_must_follow(device, block->history.written) ||
                                  gp_must_follow(device, block->history.read));
}

// Taking a block that another stream may still be using is safe, but makes this one wait for it.
// So that is done only if memory is short, or there are more such blocks than the streams explain.
static gp_block **choose_spare(const gp_device *device, gp_block **list, bool is_short) {
  const int enough = 8 * (__builtin_popcountll(device->lanes.others) + 1);
  gp_block **oldest = NULL;
  int busy = 0;
  for (gp_block **link = list; *link && busy < enough; link = &(*link)->next_spare, busy++) {
    if (!is_busy_elsewhere(device, *link)) return link;
    oldest = link;
  }
  return is_short || busy == enough ? oldest : NULL;
}

// NULL if there is no room, which is not yet a failure.
static gp_block *take_block(gp_context *context, gp_device *device, int64_t bytes) {
  gp_pool *pool = &device->pool;
  const int64_t limit = context->settings.memory_limit;
  if (limit && context->stats.bytes_live + bytes > limit) return NULL;
  gp_block **list = &pool->spare[size_class(&bytes)];
  const int64_t room = gp_min(limit ? limit : device->memory, device->memory) - pool->bytes_in_use;
  const bool is_short = pool->bytes_spare > gp_min(pool->most_in_use + slack, room - bytes);
  gp_block **link = choose_spare(device, list, is_short);
  if (link) {
    gp_block *block = *link;
    *link = block->next_spare;
    pool->bytes_spare -= bytes;
    context->stats.bytes_pooled -= bytes;
    return block;
  }

  if (is_short) gp_trim(context, device);
  if (pool->bytes_in_use + bytes > device->memory) return NULL;
  gp_block *block = gp_block_new(device, NULL, bytes);
  if (!block) return NULL;
  block->is_pooled = true;
  if ((block->data = device->backend->allocate(context, device, bytes))) return block;
  forget_block(block);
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
  gp_memory *memory = gp_memory_new(context, device, NULL, 0);
  if (!memory || !gp_device_ready(context, device)) return NULL;
  memory->recording = gp_recording_number(context, true);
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

  block->holders = 1;
  memory->block = block;
  memory->block_count = 1;
  memory->data = block->data;
  memory->bytes = bytes;
  device->pool.bytes_in_use += block->bytes;
  device->pool.most_in_use = gp_max(device->pool.most_in_use, device->pool.bytes_in_use);
  stats->bytes_live += bytes;
  stats->bytes_peak = gp_max(stats->bytes_peak, stats->bytes_live);
  if (context->recording)
    gp_record_allocation(context, memory);
  else
    gp_order_history(context, device, &block->history, true);
  return gp_failed(context) ? NULL : memory;
}

void *gp_scratch(gp_context *context, gp_device *device, int64_t bytes) {
  // Not for buffers: a script may write to one between launches, and earlier calls would spoil
  // that.
  const gp_memory *memory = context->recording ? gp_recorded_scratch(context, device, bytes) : NULL;
  if (!memory) memory = gp_allocate(context, device, bytes);
  return gp_failed(context) ? NULL : memory->data;
}
