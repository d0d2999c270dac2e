#include "prim/segmented.h"

#include "core/device.h"
#include "prim/counts.h"
#include "prim/offsets.h"
#include "prim/reduce.h"
#include "prim/scan.h"

static const gp_form join_form = {"Join", "segments", "", 0, 0};
static const gp_form segments_form = {"Segments", "segments", "rrr", 0, 0};
static const gp_form mark_head_form = {"MarkHead", "segments", "rw", 0, 0};
static const gp_form marked_heads_form = {"MarkedHeads", "segments", "rr", 0, GP_READABLE};
static const gp_form within_form = {"WithinSegments", "segments", "arr", 0, GP_WRITABLE};

typedef struct segments {
  gp_node *node;
  gp_node *extent; // a one-item buffer: which items they cover, or none if the offsets are bad
  int64_t count;
} segments;

// Queues the check, after which no kernel trusts an offset that failed it.
static segments check_segments(gp_context *context, const gp_node *x, gp_node *offsets,
                               const gp_node *given) {
  gp_node *checked = gp_checked_offsets(context, x, offsets);
  const gp_fold fold =
      gp_plain_fold(context, checked, GP_NODE(context, &join_form, .type = checked->type));
  gp_node *extent = gp_reduce_on_device(context, &fold);
  return (segments){
      GP_NODE(context, &segments_form, .children = {offsets, extent, gp_length_of(context, given)}),
      extent, given->length};
}

gp_results gp_segmented_reduce(gp_context *context, gp_node *x, gp_node *offsets,
                               const gp_operator *op, const gp_options *options) {
  const gp_node given = gp_extent_between(context, offsets);
  offsets = gp_plain_offsets(context, offsets);
  gp_node *out = options->out[0];
  const gp_fold fold = gp_fold_of(context, x, op, options, out, GP_REDUCE_WIDTH, true);
  const gp_output output = gp_output_like(context, out, fold.type, &given);
  if (out) gp_check_uses(context, &(gp_uses){{output.result}, {0}, {x, offsets, fold.op}});
  GP_RUN(context, GP_SEGMENTED_REDUCE, x,
         .slots = {GP_FOLD_SLOTS(fold),
                   gp_give("segments", check_segments(context, x, offsets, &given).node),
                   gp_give("out", gp_fold_sink(context, &fold, output.sink))});
  return (gp_results){{output.result}};
}

gp_results gp_segmented_scan(gp_context *context, gp_node *x, gp_node *offsets,
                             const gp_operator *op, const gp_options *options) {
  offsets = gp_plain_offsets(context, offsets);
  const gp_fold fold = gp_scan_fold(context, x, op, options);
  const gp_output output = gp_output_like(context, options->out[0], fold.type, fold.in);
  if (options->out[0])
    gp_check_uses(context, &(gp_uses){{output.result}, {fold.in}, {offsets, fold.op}});

  const gp_node given = gp_extent_between(context, offsets);
  const segments cut = check_segments(context, fold.in, offsets, &given);
  gp_node *marks = gp_empty(context, &gp_u32, gp_divide_up(x->length, 32));
  gp_zero(context, context->call->device, gp_address(marks), gp_bytes(marks));
  gp_for_each(context, cut.count, GP_NODE(context, &mark_head_form, .children = {cut.node, marks}));

  gp_node *heads = GP_NODE(context, &marked_heads_form, .children = {marks, cut.extent});
  gp_node *sink = GP_NODE(context, &within_form, .type = fold.type,
                          .children = {output.sink, gp_read_as(context, x, fold.type), cut.extent});
  gp_run_scan(context, &fold, heads, options->exclusive, sink);
  return (gp_results){{output.result}};
}
