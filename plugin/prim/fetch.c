#include "prim/fetch.h"

#include "runtime/graph.h"

static void abandon(gp_fetch *fetch) {
  if (fetch->items.staging) fetch->device->backend->abandon(&fetch->items);
  if (fetch->count.staging) fetch->device->backend->abandon(&fetch->count);
}

static void destroy_fetch(gp_context *context, gp_object *object) {
  gp_fetch *fetch = (gp_fetch *)object;
  abandon(fetch);
  gp_release(context, fetch->type);
}

static void send(gp_context *context, gp_device *device, const gp_node *buffer,
                 gp_delivery *delivery) {
  gp_use_node(context, buffer, false);
  if (!device->backend->send)
    gp_transfer(context, device, GP_DOWNLOAD, delivery->to, gp_address(buffer), delivery->bytes);
  else if (gp_device_ready(context, device) && delivery->bytes)
    device->backend->send(context, device, delivery, gp_address(buffer));
}

gp_fetch *gp_start_fetch(gp_context *context, gp_node *view, void *items) {
  if (context->recording)
    gp_fail(context, GP_STATE, "it cannot be recorded; fetch after the graph's launch");
  gp_fetch *fetch = gp_object_new(context, sizeof *fetch, destroy_fetch);
  if (!fetch) return NULL;
  fetch->device = context->call->device;
  fetch->type = gp_retain(view->type);
  fetch->bound = view->length;
  fetch->items = (gp_delivery){items, gp_bytes(view), NULL};
  send(context, fetch->device, gp_is_buffer(view) ? view : gp_evaluate(context, view),
       &fetch->items);
  if (view->count) {
    fetch->count_type = view->count->type;
    fetch->count = (gp_delivery){&fetch->counted, fetch->count_type->size, NULL};
    send(context, fetch->device, view->count, &fetch->count);
  }
  if (gp_failed(context)) abandon(fetch);
  return gp_failed(context) ? NULL : fetch;
}

bool gp_receive_fetch(gp_context *context, gp_fetch *fetch, bool waits) {
  gp_device *device = fetch->device;
  gp_may_wait(context);
  gp_delivery *const parts[] = {&fetch->items, &fetch->count};
  for (int k = 0; k < GP_COUNT_OF(parts); k++)
    if (gp_device_ready(context, device) && parts[k]->staging)
      device->backend->receive(context, device, parts[k], waits);
  gp_catch_up(context, device);
  return !gp_failed(context) && !fetch->items.staging && !fetch->count.staging;
}

int64_t gp_fetched_length(gp_context *context, const gp_fetch *fetch) {
  return fetch->count_type
             ? gp_checked_count(context, fetch->count_type, &fetch->counted, fetch->bound)
             : fetch->bound;
}
