#include "core/device.h"

#include "core/graph.h"
#include "core/loan.h"
#include "core/mistake.h"
#include "core/workspace.h"

bool gp_device_ready(gp_context *context, gp_device *device) {
  if (!gp_failed(context)) device->backend->prepare(context, device);
  return !gp_failed(context);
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
  if (!gp_device_ready(context, device) || bytes <= 0 || (direction == GP_WITHIN && to == from))
    return;
  if (context->recording)
    record_transfer(context, device, direction, to, from, bytes);
  else
    device->backend->transfer(context, device, direction, to, from, bytes);
}

void gp_zero(gp_context *context, gp_device *device, void *data, int64_t bytes) {
  if (!gp_device_ready(context, device) || bytes <= 0) return;
  if (context->recording)
    gp_record_bytes(context, device, data, NULL, bytes);
  else
    device->backend->zero(context, device, data, bytes);
}

bool gp_finish_lane(gp_context *context, gp_device *device, int index, bool waits) {
  gp_lane *lanes = device->lanes.at, *lane = &lanes[index];
  if (gp_failed(context) || !device->backend->finish) return !gp_failed(context);
  if (!device->backend->finish(context, device, lane, waits)) return false;
  if (context->call->outer) return true;
  lane->finished = lane->time;
  // So is all that it waited for.
  for (uint64_t rest = device->lanes.others | 1; rest;) {
    const int other = gp_next_lane(&rest);
    if (lanes[other].finished < lane->seen[other]) lanes[other].finished = lane->seen[other];
  }
  return true;
}

static void finish_all_lanes(gp_context *context, gp_device *device) {
  for (uint64_t rest = device->lanes.others | 1; rest && !gp_failed(context);) {
    const int index = gp_next_lane(&rest);
    gp_lane *lane = &device->lanes.at[index];
    if (!lane->is_borrowed || index == device->lane)
      gp_finish_lane(context, device, index, true);
    else if (lane->time > lane->finished &&
             device->backend->reach(context, device, lane->marks[0].event, true))
      lane->finished = lane->time;
  }
}

void gp_catch_up(gp_context *context, gp_device *device) {
  if (gp_failed(context)) return;
  gp_repay_loans(context, device);
  gp_mistake *mistake = &device->mailbox->mistake;
  if (!__atomic_load_n(&mistake->kind, __ATOMIC_ACQUIRE)) return;

  // No stream may report to the log while it is being reopened.
  finish_all_lanes(context, device);
  char text[256];
  gp_describe_mistake(mistake, text, sizeof text);
  gp_zero(context, device, &device->log->taken, sizeof device->log->taken);
  gp_finish_lane(context, device, device->lane, true);
  if (gp_failed(context)) return;
  mistake->kind = GP_NO_MISTAKE;
  context->mistakes++;
  gp_fail(context, GP_ARGUMENT, "%s; found while the work of %s ran", text, mistake->call);
}

void gp_wait(gp_context *context, gp_device *device, int answer_words) {
  if (!gp_may_wait(context) || !gp_device_ready(context, device)) return;
  const gp_backend *backend = device->backend;
  if (!answer_words || !backend->await_answer || !backend->await_answer(device, answer_words))
    gp_finish_lane(context, device, device->lane, true);
  gp_catch_up(context, device);
}

void gp_wait_all(gp_context *context, gp_device *device) {
  if (!gp_may_wait(context) || !gp_device_ready(context, device)) return;
  finish_all_lanes(context, device);
  gp_catch_up(context, device);
}

void gp_trim_device(gp_context *context, gp_device *device) {
  gp_drop_workspaces(context, &device->lanes);
  gp_trim(context, device);
  if (device->backend->trim && !(context->call && context->call->outer))
    device->backend->trim(device);
}

void gp_close_device(gp_context *context, gp_device *device) {
  device->backend->drain(device);
  gp_repay_all_loans(context, device);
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
