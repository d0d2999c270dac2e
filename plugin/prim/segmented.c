#include "prim/segmented.h"

#include "prim/counts.h"
#include "prim/offsets.h"
#include "prim/reduce.h"
#include "prim/scan.h"
#include "runtime/device.h"

static const gp_node_kind join_kind = {.name = "Join", .header = "segment_heads"};
static const gp_node_kind index_kind = {.name = "SegmentIndex",
                                        .header = "segment_heads",
                                        .children = {GP_READ_ONLY},
                                        .flags = GP_READABLE};
static const gp_node_kind heads_kind = {.name = "SegmentHeads",
                                        .header = "segment_heads",
                                        .children = {GP_READ_ONLY, GP_READ_ONLY, GP_READ_ONLY}};
static const gp_node_kind within_kind = {.name = "WithinSegments",
                                         .header = "segment_heads",
                                         .children = {GP_ANY_ITEM, GP_READ_ONLY, GP_READ_ONLY},
                                         .flags = GP_WRITABLE};

gp_results gp_segmented_reduce(gp_context *context, gp_node *x, gp_node *offsets,
                               const gp_operator *op, const gp_options *options) {
  gp_node *out = options->out[0], *segments = gp_segments(context, x, offsets, NULL);
  const gp_node given = gp_extent_between(context, offsets);
  const gp_fold fold = gp_fold_of(context, x, op, options, out, GP_REDUCE_WIDTH, true);
  const gp_output output = gp_output_like(context, out, fold.type, &given);
  if (out)
    gp_check_uses(context, &(gp_uses){.outputs = {output.result}, .inputs = {x, offsets, fold.op}});
  GP_RUN(context, segmented_reduce, x, GP_FOLD_SLOTS(fold), .segments = segments,
         .out = gp_fold_sink(context, &fold, output.sink));
  return (gp_results){{output.result}};
}

gp_results gp_segmented_scan(gp_context *context, gp_node *x, gp_node *offsets,
                             const gp_operator *op, const gp_options *options) {
  const gp_fold fold = gp_scan_fold(context, x, op, options);
  gp_node *segments = gp_segments(context, fold.in, offsets, gp_pair(context, &gp_i64, &gp_i64));
  const gp_output output = gp_output_like(context, options->out[0], fold.type, fold.in);
  if (options->out[0])
    gp_check_uses(context, &(gp_uses){.outputs = {output.result},
                                      .in_place = {fold.in},
                                      .inputs = {offsets, fold.op}});

  // Checked first, so that bad offsets cover nothing, and a scan in place loses no item.
  const gp_fold check =
      gp_plain_fold(context, segments, GP_NODE(context, &join_kind, .type = segments->type));
  gp_node *extent = gp_reduce_on_device(context, &check);
  gp_node *index =
      gp_evaluate(context, GP_NODE(context, &index_kind, .type = &gp_i64, .children = {segments},
                                   .length = gp_divide_up(x->length, GP_SEGMENT_INDEX_STEP) + 1));
  gp_node *heads = GP_NODE(context, &heads_kind, .children = {segments, extent, index});
  gp_node *sink = GP_NODE(context, &within_kind, .type = fold.type,
                          .children = {output.sink, gp_read_as(context, x, fold.type), extent});
  gp_run_scan(context, &fold, heads, options->exclusive, sink);
  return (gp_results){{output.result}};
}
