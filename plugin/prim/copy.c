#include "prim/copy.h"

#include "runtime/device.h"

static const gp_node_kind adjacent_kind = {.name = "Adjacent",
                                           .header = "views",
                                           .children = {GP_ANY_ITEM, GP_READ_ONLY},
                                           .flags = GP_READABLE | GP_READS_NEIGHBOURS};
static const gp_node_kind difference_kind = {.name = "Difference", .header = "operators"};

void gp_upload(gp_context *context, gp_node *to, const void *items) {
  gp_node *buffer = gp_is_buffer(to) ? to : gp_empty(context, to->type, to->length);
  gp_use_node(context, buffer, true);
  gp_transfer(context, context->call->device, GP_UPLOAD, gp_address(buffer), items,
              gp_bytes(buffer));
  if (buffer != to) gp_copy_items(context, buffer, to);
}

void gp_download(gp_context *context, gp_node *from, void *items) {
  gp_node *buffer = gp_is_buffer(from) ? from : gp_evaluate(context, from);
  gp_use_node(context, buffer, false);
  gp_transfer(context, context->call->device, GP_DOWNLOAD, items, gp_address(buffer),
              gp_bytes(buffer));
  gp_wait(context, context->call->device, 0);
}

// Through the host, a piece at a time.
static gp_node *move(gp_context *context, gp_node *x, gp_device *target, gp_node *out) {
  gp_device *source = context->call->device;
  if (context->recording)
    gp_fail(context, GP_STATE,
            "a copy between devices waits, so it cannot be recorded; copy before or after");
  x = gp_settle(context, x);
  const int64_t piece = gp_max(((int64_t)16 << 20) / x->type->size, 1);
  context->call->device = target;
  const gp_output output = gp_output_of(context, out, x->type, x->length);
  context->call->device = source;
  if (!gp_is_buffer(x)) x = gp_evaluate(context, x);
  void *staging = gp_temporary(context, (size_t)(gp_min(piece, x->length) * x->type->size));
  for (int64_t first = 0; first < x->length && !gp_failed(context); first += piece) {
    const int64_t length = gp_min(piece, x->length - first);
    context->call->device = source;
    gp_download(context, gp_slice(context, x, first, length), staging);
    context->call->device = target;
    gp_upload(context, gp_slice(context, output.sink, first, length), staging);
  }
  return output.result;
}

gp_results gp_copy(gp_context *context, gp_node *x, const gp_options *options) {
  gp_node *out = options->out[0];
  gp_device *target = out && out->device ? out->device
                      : options->device  ? options->device
                                         : context->call->device;
  if (options->device && options->device != target)
    gp_fail(context, GP_ARGUMENT, "out is on %s, but device names %s; give only one", target->name,
            options->device->name);
  if (options->type) x = gp_read_as(context, x, options->type);
  if (x->device && x->device != target) return (gp_results){{move(context, x, target, out)}};

  context->call->device = target;
  x = gp_counted_by(context, x, out);
  const gp_output output = gp_output_like(context, out, x->type, x);
  if (out) gp_check_uses(context, &(gp_uses){.outputs = {output.result}, .in_place = {x}});
  gp_copy_items(context, x, output.sink);
  return (gp_results){{output.result}};
}

gp_results gp_adjacent_difference(gp_context *context, gp_node *x, const gp_operator *op,
                                  const gp_options *options) {
  gp_node *out = options->out[0];
  const gp_type *type = options->type ? options->type : out ? out->type : x->type;
  x = gp_read_as(context, gp_counted_by(context, x, out), type);
  if (!op && !gp_has_arithmetic(type))
    gp_fail(context, GP_ARGUMENT,
            "items of type %s have no difference of their own; give an operator", type->name);
  gp_node *combine = op ? gp_combiner(context, op, type, type, !options->type && !out)
                        : GP_NODE(context, &difference_kind, .type = type);
  gp_node *differences = GP_NODE(context, &adjacent_kind, .type = type, .children = {x, combine},
                                 .length = x->length, .count = x->count);
  if (out && gp_overlaps(context, out, differences))
    differences = gp_evaluate(context, differences);
  return gp_copy(context, differences, &(gp_options){.out = {out}});
}

// `a` is a buffer.
static bool share_memory(gp_context *context, const gp_node *a, const gp_node *b) {
  if (b->child_count) return gp_overlaps(context, a, b);
  return a->memory && b->memory && gp_address(a) < gp_address(b) + gp_bytes(b) &&
         gp_address(b) < gp_address(a) + gp_bytes(a);
}

static bool overlaps_another(gp_context *context, const gp_node *statements, int parameter) {
  const gp_parameter *all = statements->op->parameters;
  for (int k = 0; k < statements->child_count; k++)
    if (k != parameter && share_memory(context, all[parameter].value, all[k].value)) return true;
  return false;
}

void gp_each(gp_context *context, const gp_node *over, gp_node *statements) {
  gp_snapshot_written_counts(context, statements, over);
  bool has_own_items = false, may_hold = true;
  for (int k = 0; k < statements->child_count; k++) {
    const gp_access access = gp_access_of(statements->children[k]);
    has_own_items |= access >= GP_OWN_AT_TIMES;
    may_hold &= access < GP_OWN || !overlaps_another(context, statements, k);
  }
  GP_RUN(context, each, over, .op = statements, .has_own_items = has_own_items,
         .may_hold = may_hold);
}
