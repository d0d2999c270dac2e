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
  gp_release(context, fetch->out);
}

static void send(gp_context *context, gp_device *device, const gp_node *buffer,
                 gp_delivery *delivery) {
  gp_use_node(context, buffer, false);
  if (!device->backend->send)
    gp_transfer(context, device, GP_DOWNLOAD, delivery->to, gp_address(buffer), delivery->bytes);
  else if (gp_device_ready(context, device) && delivery->bytes)
    device->backend->send(context, device, delivery, gp_address(buffer));
}

static void check_out(gp_context *context, gp_node *view, gp_node *out) {
  if (!gp_is_buffer(out) || out->count || out->device->target.platform != GP_CPU)
    gp_fail(context, GP_ARGUMENT,
            "out must be a buffer on the CPU; make one with { device = \"cpu\" }, or by gp.wrap");
  else if (!gp_same_type(out->type, view->type))
    gp_fail(context, GP_ARGUMENT, "out holds %s, but the items are %s; fetch a map to that type",
            out->type->name, view->type->name);
  gp_check_out_length(context, out, view);
  gp_check_uses(context, &(gp_uses){.outputs = {out}, .inputs = {view}});
  gp_use_node(context, out, true);
}

gp_fetch *gp_start_fetch(gp_context *context, gp_node *view, gp_node *out, void *items) {
  if (context->recording)
    gp_fail(context, GP_STATE, "it cannot be recorded; fetch after the graph's launch");
  if (out) check_out(context, view, out);
  gp_fetch *fetch = gp_object_new(context, sizeof *fetch, destroy_fetch);
  if (!fetch) return NULL;
  fetch->device = context->call->device;
  fetch->type = gp_retain(view->type);
  fetch->bound = view->length;
  fetch->items =
      (gp_delivery){.to = out ? gp_address(out) : items, .bytes = gp_bytes(view), .is_held = out};
  fetch->out = gp_retain(out);
  send(context, fetch->device, gp_is_buffer(view) ? view : gp_evaluate(context, view),
       &fetch->items);
  if (view->count) {
    fetch->count_type = view->count->type;
    fetch->count = (gp_delivery){.to = &fetch->counted, .bytes = fetch->count_type->size};
    send(context, fetch->device, view->count, &fetch->count);
  }
  if (gp_failed(context)) abandon(fetch);
  return gp_failed(context) ? NULL : fetch;
}

bool gp_receive_fetch(gp_context *context, gp_fetch *fetch, bool waits) {
  gp_device *device = fetch->device;
  gp_may_wait(context);
  if (fetch->out) gp_check_alive(context, fetch->out);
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
