#include "foreign/wrap.h"

static void check_place(gp_context *context, const gp_foreign *items) {
  const gp_device *device = context->call->device;
  const gp_location *location = &items->location;
  const int64_t bytes = items->length * items->type->size;
  if (!items->data)
    gp_fail(context, GP_ARGUMENT, "the pointer is NULL, but there are %lld items",
            (long long)items->length);
  else if (!gp_reaches(device, location) && location->kind == GP_IN_GPU)
    gp_fail(context, GP_ARGUMENT,
            "the memory is on cuda:%d, which %s cannot reach; wrap it there, and copy it",
            location->ordinal, device->name);
  else if (!gp_reaches(device, location))
    gp_fail(context, GP_ARGUMENT,
            "%s cannot reach the host's pageable memory; pin it, or wrap it on the CPU and copy it",
            device->name);
  else if (gp_is_in_other_context(device, location))
    gp_fail(context, GP_ARGUMENT,
            "the memory belongs to another CUDA context on %s; the engine must first name that "
            "with gpuprim_use_context",
            device->name);
  else if (location->kind == GP_IN_GPU && bytes > location->bytes_left)
    gp_fail(context, GP_ARGUMENT, "%lld items take %lld bytes, but the allocation ends after %lld",
            (long long)items->length, (long long)bytes, (long long)location->bytes_left);
  else if ((uintptr_t)items->data % (uintptr_t)items->type->align)
    gp_fail(context, GP_ARGUMENT, "the address %p is not aligned for %s, to %lld bytes",
            items->data, items->type->name, (long long)items->type->align);
}

gp_node *gp_wrap(gp_context *context, const gp_foreign *items, gp_owner owner) {
  gp_device *device = context->call->device;
  if (gp_device_ready(context, device) && items->length) check_place(context, items);
  if (items->is_given) gp_collect_if_due(context, items->length * items->type->size);
  void *data = items->length ? gp_address_on(context, device, &items->location, items->data) : NULL;
  gp_memory *memory =
      gp_import_memory(context, device, data, items->length * items->type->size, owner);
  if (memory) {
    memory->needs_idle_gpus = items->location.kind == GP_IN_MANAGED &&
                              gp_note_managed_memory(context) && !gp_is_cuda(&device->target);
    if (items->is_given) gp_take_charge(context, memory);
    memory->read_only = items->read_only;
    gp_note_foreign_write(context, memory); // its producer may still be at work on this stream
  } else if (owner.release) {
    owner.release(owner.closure);
  }
  return GP_NODE(context, &gp_buffer_kind, .type = items->type, .length = items->length,
                 .memory = memory);
}

void *gp_expose(gp_context *context, const gp_node *buffer) {
  if (!gp_is_buffer(buffer))
    gp_fail(context, GP_ARGUMENT,
            "this view has no items side by side in memory; copy it to a buffer first");
  if (gp_failed(context)) return NULL;
  gp_use_memory(context, buffer->memory, !buffer->memory->read_only);
  return gp_address(buffer);
}
