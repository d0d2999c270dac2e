#include "prim/record.h"

#include "jit/precompile.h"
#include "prim/call.h"

static const gp_node_kind move_bytes_kind = {.name = "MoveBytes", .header = "bytes", .words = 3};

static gp_node *mover(gp_context *context, void *to, const void *from, int64_t bytes) {
  return GP_NODE(context, &move_bytes_kind,
                 .words = {(uintptr_t)to, (uintptr_t)from, (uint64_t)bytes});
}

static void move_by_kernel(gp_context *context, void *to, const void *from, int64_t bytes) {
  gp_for_each(context, gp_divide_up(bytes, 16), mover(context, to, from, bytes));
}

gp_graph *gp_open_recording(gp_context *context, bool in_background) {
  // Whether the graph needs the kernel depends on lengths and on the device.
  if (context->precompilation) {
    const gp_request *request =
        GP_REQUEST(each, gp_placeholder(), .op = mover(context, NULL, NULL, 0));
    gp_precompile_request(context, request, gp_request_shape(request));
  }
  return gp_begin_recording(context, move_by_kernel, in_background);
}
