#include "runtime/device.h"

#include "runtime/async_error.h"
#include "runtime/backlog.h"
#include "runtime/external.h"
#include "runtime/graph.h"
#include "runtime/workspace.h"

bool gp_device_started(gp_context *context, gp_device *device) {
  if (!gp_failed(context)) device->backend->prepare(context, device);
  return !gp_failed(context);
}

bool gp_device_ready(gp_context *context, gp_device *device) {
  gp_clear_backlog(context);
  return gp_device_started(context, device);
}

// A graph keeps its own copy of what is uploaded.
static void record_transfer(gp_context *context, gp_device *device, gp_direction direction,
                            void *to, const void *from, int64_t bytes) {
  if (direction == GP_DOWNLOAD) gp_may_wait(context);
  if (direction == GP_UPLOAD) {
    gp_memory *frozen = gp_allocate_filled(context, device, from, bytes);
    if (!frozen) return;
    gp_use_memory(context, frozen, false);
    from = frozen->data;
  }
  gp_record_bytes(context, device, to, from, bytes);
}

void gp_transfer(gp_context *context, gp_device *device, gp_direction direction, void *to,
                 const void *from, int64_t bytes) {
  if (direction != GP_WITHIN) gp_clear_backlog(context);
  if (!gp_device_started(context, device) || bytes <= 0 || (direction == GP_WITHIN && to == from))
    return;
  if (context->recording)
    record_transfer(context, device, direction, to, from, bytes);
  else if (!gp_defer_bytes(context, device, to, from, bytes))
    device->backend->transfer(context, device, direction, to, from, bytes);
}

void gp_zero(gp_context *context, gp_device *device, void *data, int64_t bytes) {
  if (!gp_device_started(context, device) || bytes <= 0) return;
  if (context->recording)
    gp_record_bytes(context, device, data, NULL, bytes);
  else if (!gp_defer_bytes(context, device, data, NULL, bytes))
    device->backend->zero(context, device, data, bytes);
}

bool gp_sync_queue(gp_context *context, gp_device *device, int index, bool waits) {
  gp_queue *queues = device->queues.at, *queue = &queues[index];
  if (gp_failed(context) || !device->backend->sync_queue) return !gp_failed(context);
  if (!device->backend->sync_queue(context, device, queue, waits)) return false;
  if (context->call->outer) return true;
  queue->finished = queue->time;
  // So is all that it waited for.
  for (uint64_t rest = device->queues.others | 1; rest;) {
    const int other = gp_next_queue(&rest);
    if (queues[other].finished < queue->seen[other]) queues[other].finished = queue->seen[other];
  }
  return true;
}

static void sync_all_queues(gp_context *context, gp_device *device) {
  for (uint64_t rest = device->queues.others | 1; rest && !gp_failed(context);) {
    const int index = gp_next_queue(&rest);
    gp_queue *queue = &device->queues.at[index];
    if (!queue->is_borrowed || index == device->queue)
      gp_sync_queue(context, device, index, true);
    else if (queue->time > queue->finished &&
             device->backend->sync_event(context, device, queue->events[0].handle, true))
      queue->finished = queue->time;
  }
}

void gp_catch_up(gp_context *context, gp_device *device) {
  if (gp_failed(context)) return;
  gp_release_retired(context, device);
  gp_async_error *async_error = &device->mailbox->async_error;
  if (!__atomic_load_n(&async_error->kind, __ATOMIC_ACQUIRE)) return;

  // No stream may report to the log while it is being reopened.
  sync_all_queues(context, device);
  char text[256], origin[256];
  gp_describe_async_error(async_error, text, sizeof text);
  gp_describe_origin(async_error, origin, sizeof origin);
  gp_zero(context, device, &device->log->taken, sizeof device->log->taken);
  gp_sync_queue(context, device, device->queue, true);
  if (gp_failed(context)) return;
  async_error->kind = GP_NO_ASYNC_ERROR;
  context->async_errors++;
  gp_fail(context, GP_ARGUMENT, "%s; %s", text, origin);
}

void gp_wait(gp_context *context, gp_device *device, int answer_words) {
  if (!gp_may_wait(context) || !gp_device_ready(context, device)) return;
  const gp_backend *backend = device->backend;
  if (device->excludes_host)
    sync_all_queues(context, device);
  else if (!answer_words || !backend->await_answer || !backend->await_answer(device, answer_words))
    gp_sync_queue(context, device, device->queue, true);
  gp_catch_up(context, device);
}

void gp_wait_all(gp_context *context, gp_device *device) {
  if (!gp_may_wait(context) || !gp_device_ready(context, device)) return;
  sync_all_queues(context, device);
  gp_catch_up(context, device);
}

void gp_trim_device(gp_context *context, gp_device *device) {
  gp_drop_workspaces(context, &device->queues);
  gp_trim(context, device);
  if (device->backend->trim && !(context->call && context->call->outer))
    device->backend->trim(device);
}

void gp_close_device(gp_context *context, gp_device *device) {
  device->backend->drain(device);
  gp_release_all_retired(context, device);
  gp_trim_device(context, device);
  gp_release(context, device->stream);
  device->backend->close(device);
}

void gp_run_on(gp_context *context, gp_device *device) {
  gp_call *call = context->call;
  if (!call->device) call->device = device;
  if (device && device != call->device)
    gp_fail(context, GP_ARGUMENT,
            "one buffer is on %s and another on %s; move one with copy { device = \"%s\" }",
            call->device->name, device->name, call->device->name);
}
