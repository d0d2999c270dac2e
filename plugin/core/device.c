#include "core/device.h"

#include "core/mistake.h"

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

void gp_wait(gp_context *context, gp_device *device, int answer_words) {
  if (!gp_device_ready(context, device)) return;
  device->backend->wait(context, device, answer_words);
  gp_mistake *mistake = &device->mailbox->mistake;
  if (gp_failed(context) || !__atomic_load_n(&mistake->kind, __ATOMIC_ACQUIRE)) return;

  char text[256];
  gp_describe_mistake(mistake, text, sizeof text);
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
