#include "prim/segmented.h"

#include "prim/counts.h"
#include "prim/offsets.h"
#include "prim/scan.h"

gp_results gp_fold_segments(gp_context *context, const gp_fold *fold, gp_node *offsets,
                            gp_node *out) {
  gp_node *segments = gp_segments(context, fold->in, offsets);
  const gp_node given = gp_extent_between(context, offsets);
  const gp_output output = gp_output_like(context, out, fold->type, &given);
  if (out)
    gp_check_uses(context,
                  &(gp_uses){.outputs = {output.result}, .inputs = {fold->in, offsets, fold->op}});
  GP_RUN(context, segmented_reduce, fold->in, GP_FOLD_SLOTS(*fold), .segments = segments,
         .out = gp_fold_sink(context, fold, output.sink));
  return (gp_results){{output.result}};
}

gp_results gp_segmented_reduce(gp_context *context, gp_node *x, gp_node *offsets,
                               const gp_operator *op, const gp_options *options) {
  gp_node *out = options->out[0];
  const gp_fold fold = gp_fold_of(context, x, op, options, out, GP_REDUCE_WIDTH, true);
  return gp_fold_segments(context, &fold, offsets, out);
}

gp_results gp_segmented_scan(gp_context *context, gp_node *x, gp_node *offsets,
                             const gp_operator *op, const gp_options *options) {
  const gp_fold fold = gp_scan_fold(context, x, op, options);
  gp_node *segments = gp_segments(context, fold.in, offsets);
  const gp_output output = gp_output_like(context, options->out[0], fold.type, fold.in);
  if (options->out[0])
    gp_check_uses(context, &(gp_uses){.outputs = {output.result},
                                      .in_place = {fold.in},
                                      .inputs = {offsets, fold.op}});

  GP_RUN(context, scan, fold.in, GP_FOLD_SLOTS(fold),
         .out = gp_fold_sink(context, &fold, output.sink), .segmented = true,
         .exclusive = options->exclusive, .segments = segments, .has_segments = true,
         .original = gp_read_as(context, x, fold.type), .original_out = output.sink,
         .in_place = options->out[0] && gp_overlaps(context, output.result, x));
  return (gp_results){{output.result}};
}
