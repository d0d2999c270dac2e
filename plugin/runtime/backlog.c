#include "runtime/backlog.h"

#include "runtime/graph.h"

bool gp_may_defer(const gp_context *context) {
  return context->call->may_defer || gp_records_in_background(context);
}

void gp_defer(gp_context *context, gp_device *device, gp_deferred *work) {
  if (gp_records_in_background(context)) {
    gp_record(context, device, (gp_command){.kind = GP_LAUNCH, .deferred = work});
  } else {
    work->next = context->call->backlog;
    context->call->backlog = work;
  }
}

typedef struct deferred_bytes {
  gp_deferred deferred;
  gp_device *device;
  void *to;
  const void *from;
  int64_t bytes;
} deferred_bytes;

static void move_bytes(gp_context *context, gp_deferred *work) {
  const deferred_bytes *self = (deferred_bytes *)work;
  if (self->from)
    gp_transfer(context, self->device, GP_WITHIN, self->to, self->from, self->bytes);
  else
    gp_zero(context, self->device, self->to, self->bytes);
}

bool gp_defer_bytes(gp_context *context, gp_device *device, void *to, const void *from,
                    int64_t bytes) {
  if (!context->call->backlog) return false;
  deferred_bytes *self = gp_object_new(context, sizeof *self, NULL);
  if (!self) return true;
  *self = (deferred_bytes){{self->deferred.object, .run = move_bytes}, device, to, from, bytes};
  gp_defer(context, device, &self->deferred);
  return true;
}

void gp_clear_backlog(gp_context *context) {
  gp_call *call = context->call;
  if (!call->backlog) return;
  gp_deferred *first = NULL;
  while (call->backlog) { // the list is turned round
    gp_deferred *work = call->backlog;
    call->backlog = work->next;
    work->next = first;
    first = work;
  }
  call->may_defer = false;
  for (gp_deferred *work = first; work && !gp_failed(context); work = work->next)
    if (work->prepare) work->prepare(context, work, true);
  for (gp_deferred *work = first; work && !gp_failed(context); work = work->next)
    work->run(context, work);
  call->may_defer = true;
}
