#include "runtime/order.h"

#include "runtime/device.h"
#include "runtime/graph.h"

#include <string.h>

// A call that a finalizer has interrupted may have declared a use, and not yet queued the work.
uint64_t gp_queued_time(const gp_context *context, const gp_queue *queue) {
  return context->call->outer ? queue->finished : queue->time;
}

static uint64_t share_of(const gp_queue *queue, gp_stamp work) {
  return queue->time < work.time ? queue->time : work.time;
}

static bool is_ahead(const gp_queues *queues, int current, int other, gp_stamp work) {
  const uint64_t time = share_of(&queues->at[other], work);
  return other != current && time > queues->at[other].finished &&
         time > queues->at[current].seen[other];
}

void gp_record_event(gp_context *context, gp_device *device, int index) {
  gp_queue *queue = &device->queues.at[index];
  gp_event *oldest = &queue->events[GP_QUEUE_EVENTS - 1];
  if (gp_failed(context)) return;
  oldest->time = 0;
  device->backend->record_event(context, device, queue, &oldest->handle);
  if (gp_failed(context)) return;
  gp_event fresh = {gp_queued_time(context, queue), oldest->handle};
  if (fresh.time < queue->events[0].time) fresh.time = queue->events[0].time;
  memmove(queue->events + 1, queue->events, (GP_QUEUE_EVENTS - 1) * sizeof fresh);
  queue->events[0] = fresh;
}

// Waits for the earliest event that will do. Gives how much of the other queue's work that covers.
static uint64_t wait_for_queue(gp_context *context, gp_device *device, int other, uint64_t time) {
  const gp_queue *earlier = &device->queues.at[other];
  const gp_event *event = earlier->events;
  if (event->time < time && !earlier->is_borrowed) gp_record_event(context, device, other);
  while (event < &earlier->events[GP_QUEUE_EVENTS - 1] && event[1].time >= time) event++;
  if (!gp_failed(context))
    device->backend->wait_event(context, device, &device->queues.at[device->queue], event->handle);
  return event->time;
}

void gp_wait_for_work(gp_context *context, gp_device *device, gp_stamp earlier) {
  gp_queues *queues = gp_queues_in_use(context, device);
  for (uint64_t rest = earlier.queues; rest && !gp_failed(context);) {
    const int other = gp_next_queue(&rest);
    if (!is_ahead(queues, device->queue, other, earlier)) continue;
    const uint64_t time = share_of(&queues->at[other], earlier);
    const uint64_t seen = context->recording ? gp_record_join(context, device->queue, other, time)
                                             : wait_for_queue(context, device, other, time);
    if (!gp_failed(context)) queues->at[device->queue].seen[other] = seen;
  }
}

bool gp_must_wait(const gp_device *device, gp_stamp earlier) {
  for (uint64_t rest = earlier.queues; rest;)
    if (is_ahead(&device->queues, device->queue, gp_next_queue(&rest), earlier)) return true;
  return false;
}

static void poll_queue(gp_context *context, gp_device *device, int index, uint64_t time) {
  gp_queue *queue = &device->queues.at[index];
  // New events must not crowd out those on their way, or on a busy queue none would ever be
  // reached.
  const bool has_room = queue->events[GP_QUEUE_EVENTS - 1].time <= queue->finished;
  if (time > queue->events[0].time && has_room && (!queue->is_borrowed || index == device->queue))
    gp_record_event(context, device, index);
  for (int k = GP_QUEUE_EVENTS; k-- > 0 && !gp_failed(context);) {
    const gp_event *event = &queue->events[k];
    if (event->time <= queue->finished) continue;
    if (!device->backend->sync_event(context, device, event->handle, false)) return;
    queue->finished = event->time;
  }
}

bool gp_is_finished(gp_context *context, gp_device *device, gp_stamp work) {
  for (uint64_t rest = work.queues; rest;) {
    const int index = gp_next_queue(&rest);
    const gp_queue *queue = &device->queues.at[index];
    const uint64_t time = share_of(queue, work);
    if (context && time > queue->finished) poll_queue(context, device, index, time);
    if (time > queue->finished) return false;
  }
  return true;
}

void gp_order_history(gp_context *context, gp_device *device, gp_history *history, bool writes) {
  const uint64_t here = (uint64_t)1 << device->queue;
  if (history->written.queues & ~here) gp_wait_for_work(context, device, history->written);
  if (writes && history->read.queues & ~here) gp_wait_for_work(context, device, history->read);
  if (gp_failed(context)) return;
  gp_queues *queues = gp_queues_in_use(context, device);
  const uint64_t now = queues->at[device->queue].time = ++queues->clock;
  if (writes)
    *history = (gp_history){.written = {here, now}};
  else
    history->read = (gp_stamp){history->read.queues | here, now};
}

static void fail_unlaunched(gp_context *context) {
  gp_fail(context, GP_STATE,
          "a buffer that was made inside record or loop is read before its graph has run, so it "
          "holds nothing yet; launch the graph first");
}

void gp_check_launched(gp_context *context, const gp_memory *memory) {
  if (memory && memory->awaits_launch && !memory->is_blank && !context->recording)
    fail_unlaunched(context);
}

void gp_order_use(gp_context *context, gp_memory *memory, bool writes) {
  if (context->recording) {
    gp_record_use(context, memory, writes);
    return;
  }
  if (memory->awaits_launch && !writes) fail_unlaunched(context);
  memory->awaits_launch &= !writes;
  for (int k = 0; memory->needs_idle_gpus && k < context->device_count; k++)
    if (context->devices[k]->excludes_host)
      context->devices[k]->backend->drain(context->devices[k]);
  for (int k = 0; k < memory->allocation_count; k++)
    gp_order_history(context, memory->device, &memory->allocations[k]->history, writes);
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
