#include "core/device.h"

#include <stdio.h>

bool gp_device_ready(gp_context *context, gp_device *device) {
  if (!gp_failed(context)) device->backend->prepare(context, device);
  return !gp_failed(context);
}

void gp_transfer(gp_context *context, gp_device *device, gp_direction direction, void *to,
                 const void *from, int64_t bytes) {
  if (gp_device_ready(context, device) && bytes > 0 && (direction != GP_WITHIN || to != from))
    device->backend->transfer(context, device, direction, to, from, bytes);
}

void gp_zero(gp_context *context, gp_device *device, void *data, int64_t bytes) {
  if (gp_device_ready(context, device) && bytes > 0)
    device->backend->zero(context, device, data, bytes);
}

static void describe(const gp_mistake *mistake, char *text, size_t size) {
  const long long value = mistake->value, limit = mistake->limit;
  switch (mistake->kind) {
  case GP_BAD_INDEX:
    snprintf(text, size,
             "index %lld is out of range for a parameter of %lld items (source counts from 0)",
             value, limit);
    break;
  case GP_BAD_POSITION:
    snprintf(text, size,
             "position %lld is out of range for %lld items (they count from 1, unless base = 0)",
             value, limit);
    break;
  case GP_BAD_COUNT:
    snprintf(text, size, "count %lld is out of range: it must be from 0 to the bound, %lld", value,
             limit);
    break;
  case GP_BAD_OFFSET:
    snprintf(text, size, "offset %lld is out of range: offsets must be from 0 to the length, %lld",
             value, limit);
    break;
  case GP_FALLING_OFFSET:
    snprintf(text, size, "offset %lld comes after %lld; offsets must not decrease", value, limit);
    break;
  case GP_EMPTY_SEGMENT:
    snprintf(text, size, "segment %lld is empty, so it has no result; give an init", value);
    break;
  case GP_BAD_EDGE:
    snprintf(text, size, "edge %lld is NaN, or below the one before it; edges must not decrease",
             value);
    break;
  case GP_BAD_ORDER:
    snprintf(text, size,
             "less is no strict weak order (use <, not <=), or a merge's input is not sorted");
    break;
  default: snprintf(text, size, "integer division by zero, or of the lowest integer by -1");
  }
}

void gp_wait(gp_context *context, gp_device *device, int answer_words) {
  if (!gp_device_ready(context, device)) return;
  device->backend->wait(context, device, answer_words);
  gp_mistake *mistake = &device->mailbox->mistake;
  if (gp_failed(context) || !__atomic_load_n(&mistake->kind, __ATOMIC_ACQUIRE)) return;

  char text[256];
  describe(mistake, text, sizeof text);
  gp_zero(context, device, &device->log->taken, sizeof device->log->taken);
  if (gp_failed(context)) return;
  mistake->kind = GP_NO_MISTAKE;
  gp_fail(context, GP_ARGUMENT, "%s; found while the work of %s ran", text, mistake->call);
}

void gp_run_on(gp_context *context, gp_device *device) {
  gp_call *call = context->call;
  if (!call->device) call->device = device;
  if (device && device != call->device)
    gp_fail(context, GP_ARGUMENT,
            "one buffer is on %s and another on %s; move one with copy { device = \"%s\" }",
            call->device->name, device->name, call->device->name);
}
