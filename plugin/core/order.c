#include "core/order.h"

#include "core/device.h"
#include "core/graph.h"
#include "core/node.h"

#include <string.h>

// A call that a finalizer has interrupted may have declared a use, and not yet queued the work.
uint64_t gp_queued_time(const gp_context *context, const gp_lane *lane) {
  return context->call->outer ? lane->finished : lane->time;
}

static uint64_t share_of(const gp_lane *lane, gp_stamp work) {
  return lane->time < work.time ? lane->time : work.time;
}

static bool is_ahead(const gp_lanes *lanes, int current, int other, gp_stamp work) {
  const uint64_t time = share_of(&lanes->at[other], work);
  return other != current && time > lanes->at[other].finished &&
         time > lanes->at[current].seen[other];
}

void gp_mark_lane(gp_context *context, gp_device *device, int index) {
  gp_lane *lane = &device->lanes.at[index];
  gp_mark *oldest = &lane->marks[GP_MARKS - 1];
  if (gp_failed(context)) return;
  oldest->time = 0;
  device->backend->mark(context, device, lane, &oldest->event);
  if (gp_failed(context)) return;
  gp_mark fresh = {gp_queued_time(context, lane), oldest->event};
  if (fresh.time < lane->marks[0].time) fresh.time = lane->marks[0].time;
  memmove(lane->marks + 1, lane->marks, (GP_MARKS - 1) * sizeof fresh);
  lane->marks[0] = fresh;
}

// Waits for the earliest mark that will do. Gives how much of the other lane's work that covers.
static uint64_t follow_lane(gp_context *context, gp_device *device, int other, uint64_t time) {
  const gp_lane *earlier = &device->lanes.at[other];
  const gp_mark *mark = earlier->marks;
  if (mark->time < time && !earlier->is_borrowed) gp_mark_lane(context, device, other);
  while (mark < &earlier->marks[GP_MARKS - 1] && mark[1].time >= time) mark++;
  if (!gp_failed(context))
    device->backend->follow(context, device, &device->lanes.at[device->lane], mark->event);
  return mark->time;
}

void gp_follow(gp_context *context, gp_device *device, gp_stamp earlier) {
  gp_lanes *lanes = gp_lanes_in_use(context, device);
  for (uint64_t rest = earlier.lanes; rest && !gp_failed(context);) {
    const int other = gp_next_lane(&rest);
    if (!is_ahead(lanes, device->lane, other, earlier)) continue;
    const uint64_t time = share_of(&lanes->at[other], earlier);
    const uint64_t seen = context->recording ? gp_record_join(context, device->lane, other, time)
                                             : follow_lane(context, device, other, time);
    if (!gp_failed(context)) lanes->at[device->lane].seen[other] = seen;
  }
}

bool gp_must_follow(const gp_device *device, gp_stamp earlier) {
  for (uint64_t rest = earlier.lanes; rest;)
    if (is_ahead(&device->lanes, device->lane, gp_next_lane(&rest), earlier)) return true;
  return false;
}

static void poll_lane(gp_context *context, gp_device *device, int index, uint64_t time) {
  gp_lane *lane = &device->lanes.at[index];
  // New marks must not crowd out those on their way, or on a busy lane none would ever be reached.
  const bool has_room = lane->marks[GP_MARKS - 1].time <= lane->finished;
  if (time > lane->marks[0].time && has_room && (!lane->is_borrowed || index == device->lane))
    gp_mark_lane(context, device, index);
  for (int k = GP_MARKS; k-- > 0 && !gp_failed(context);) {
    const gp_mark *mark = &lane->marks[k];
    if (mark->time <= lane->finished) continue;
    if (!device->backend->reach(context, device, mark->event, false)) return;
    lane->finished = mark->time;
  }
}

bool gp_is_finished(gp_context *context, gp_device *device, gp_stamp work) {
  for (uint64_t rest = work.lanes; rest;) {
    const int index = gp_next_lane(&rest);
    const gp_lane *lane = &device->lanes.at[index];
    const uint64_t time = share_of(lane, work);
    if (context && time > lane->finished) poll_lane(context, device, index, time);
    if (time > lane->finished) return false;
  }
  return true;
}

void gp_order_history(gp_context *context, gp_device *device, gp_history *history, bool writes) {
  const uint64_t here = (uint64_t)1 << device->lane;
  if (history->written.lanes & ~here) gp_follow(context, device, history->written);
  if (writes && history->read.lanes & ~here) gp_follow(context, device, history->read);
  if (gp_failed(context)) return;
  gp_lanes *lanes = gp_lanes_in_use(context, device);
  const uint64_t now = lanes->at[device->lane].time = ++lanes->clock;
  if (writes)
    *history = (gp_history){.written = {here, now}};
  else
    history->read = (gp_stamp){history->read.lanes | here, now};
}

void gp_order_use(gp_context *context, gp_memory *memory, bool writes) {
  if (context->recording) {
    gp_record_use(context, memory, writes);
    return;
  }
  for (int k = 0; k < memory->block_count; k++)
    gp_order_history(context, memory->device, &memory->blocks[k]->history, writes);
}

void gp_note_foreign_write(gp_context *context, gp_memory *memory) {
  gp_recording *const recording = context->recording;
  context->recording = NULL;
  gp_order_use(context, memory, true);
  context->recording = recording;
}

void gp_use_memory(gp_context *context, gp_memory *memory, bool writes) {
  if (!memory) return;
  if (writes && memory->read_only)
    gp_fail(context, GP_ARGUMENT,
            "it would write to a buffer that is read-only; write to another, or in a task declare "
            "the data write or rw");
  if (memory->original) memory = memory->original;
  if (memory->freed) gp_fail(context, GP_STATE, "a buffer is used after it was freed");
  if (!gp_failed(context)) gp_order_use(context, memory, writes);
}

void gp_use_node(gp_context *context, const gp_node *node, bool writes) {
  if (!node || !node->device) return;
  if (node->count) gp_use_memory(context, node->count->memory, false);
  gp_use_memory(context, node->memory, writes);
  for (int k = 0; k < node->child_count; k++) {
    const char use = gp_child_use(node, k);
    gp_use_node(context, node->children[k], use == 'w' || (writes && use != 'r'));
  }
}
