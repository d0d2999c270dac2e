#include "runtime/stream.h"

#include "runtime/graph.h"

#include <string.h>

// No GPU has more queues than this. The queues above are for engines' streams.
enum { OWN_QUEUES = 32 };

static void destroy_stream(gp_context *context, gp_object *object) {
  (void)context;
  const gp_stream *stream = (gp_stream *)object;
  stream->device->queues.at[stream->queue].streams--;
}

static gp_stream *stream_on(gp_context *context, gp_device *device, int queue) {
  gp_stream *stream = gp_object_new(context, sizeof *stream, destroy_stream);
  if (!stream) return NULL;
  stream->device = device;
  stream->queue = queue;
  device->queues.at[queue].streams++;
  return stream;
}

static int least_used_queue(const gp_device *device, int first, int end) {
  int least = first;
  for (int queue = first; queue < end; queue++)
    if (device->queues.at[queue].streams < device->queues.at[least].streams) least = queue;
  return least;
}

gp_stream *gp_stream_new(gp_context *context, gp_device *device) {
  if (!gp_device_ready(context, device)) return NULL;
  if (!device->backend->open_queue) return stream_on(context, device, 0);
  const int queue = least_used_queue(device, 1, OWN_QUEUES);
  device->queues.others |= (uint64_t)1 << queue;
  if (!device->queues.at[queue].handle)
    device->backend->open_queue(context, device, &device->queues.at[queue]);
  return stream_on(context, device, queue);
}

static int queue_for_handle(const gp_device *device, const void *handle) {
  const gp_queue *queues = device->queues.at;
  for (int queue = OWN_QUEUES; queue < GP_MAX_QUEUES; queue++)
    if (!queues[queue].is_borrowed || queues[queue].handle == handle) return queue;
  const int least = least_used_queue(device, OWN_QUEUES, GP_MAX_QUEUES);
  return queues[least].streams ? 0 : least;
}

gp_stream *gp_stream_borrow(gp_context *context, gp_device *device, void *handle) {
  if (!device->backend->open_queue)
    gp_fail(context, GP_ARGUMENT, "%s has no streams of an engine's; leave out the handle",
            device->name);
  if (!gp_device_ready(context, device)) return NULL;
  device->backend->check_handle(context, device, handle);
  if (!queue_for_handle(device, handle)) context->collect(context, true);
  const int index = queue_for_handle(device, handle);
  if (!index)
    gp_fail(context, GP_ARGUMENT, "the limit is %d of an engine's streams at once; drop some",
            GP_MAX_QUEUES - OWN_QUEUES);
  gp_stream *stream = stream_on(context, device, index);
  if (!stream) return NULL;

  gp_queue *queue = &device->queues.at[index];
  if (index == device->queue) return stream;

  // The queue's past may be that of another handle, or of one that has since been made anew.
  device->queues.others |= (uint64_t)1 << index;
  queue->handle = handle;
  queue->is_borrowed = true;
  memset(queue->seen, 0, sizeof queue->seen);
  if (queue->time > queue->finished)
    device->backend->wait_event(context, device, queue, queue->events[0].handle);
  return gp_failed(context) ? NULL : stream;
}

// The event spares whoever needs this work from waiting for what the queue is given later. An
// engine may destroy its stream as soon as it is left, so there it is the only way to wait at all.
static void leave_queue(gp_context *context, gp_device *device) {
  gp_queue *queue = &device->queues.at[device->queue];
  if (queue->time <= queue->events[0].time || queue->time <= queue->finished) return;
  gp_record_event(context, device, device->queue);
  if (!gp_failed(context) || !queue->is_borrowed) return;
  device->backend->sync_queue(NULL, device, queue, true);
  queue->finished = queue->time;
}

gp_stream *gp_switch_stream(gp_context *context, gp_device *device, gp_stream *stream) {
  gp_stream *const before = device->stream;
  const int left = device->queue, entered = stream ? stream->queue : 0;
  device->stream = gp_retain(stream);
  if (entered == left) return before;
  leave_queue(context, device);
  device->queue = entered;
  if (context->recording) return before;
  gp_wait_for_work(context, device, device->timed_from);
  // A finalizer's work may come between another call's use of a buffer and that call's launch.
  if (context->call->outer)
    gp_wait_for_work(context, device, (gp_stamp){(uint64_t)1 << left, device->queues.clock});
  return before;
}

bool gp_wait_for_stream(gp_context *context, const gp_stream *stream, bool waits) {
  gp_device *device = stream->device;
  if (!gp_may_wait(context) || !gp_device_ready(context, device)) return false;
  const gp_queue *queue = &device->queues.at[stream->queue];
  const bool is_idle = (!queue->is_borrowed && queue->time <= queue->finished) ||
                       gp_sync_queue(context, device, stream->queue, waits);
  gp_catch_up(context, device);
  return is_idle;
}
