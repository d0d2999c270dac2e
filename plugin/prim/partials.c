#include "prim/partials.h"

#include "prim/counts.h"
#include "prim/exact.h"
#include "prim/reduce.h"
#include "prim/scan.h"
#include "prim/segmented.h"

static gp_results partial_of(gp_context *context, gp_fold fold) {
  if (fold.rounding) fold = gp_grouped_exact_fold(context, fold);
  fold = gp_plain_fold(context, fold.in, fold.op);
  return (gp_results){{gp_reduce_on_device(context, &fold)}};
}

gp_results gp_partials(gp_context *context, gp_node *x, const gp_operator *op,
                       const gp_options *options) {
  gp_fold fold = gp_fold_of(context, x, op, options, options->out[0], GP_REDUCE_WIDTH, false);
  if (!options->offsets) return partial_of(context, fold);
  fold = gp_plain_fold(context, fold.in, fold.op);
  return gp_fold_segments(context, &fold, options->offsets, NULL);
}

gp_results gp_scan_partial(gp_context *context, gp_node *x, const gp_operator *op,
                           const gp_options *options) {
  return partial_of(context, gp_scan_fold(context, x, op, options));
}

gp_results gp_reduce_partials(gp_context *context, gp_node *partials, gp_node *x,
                              const gp_operator *op, const gp_options *options) {
  gp_node *out = options->out[0];
  gp_fold fold = gp_fold_of(context, x, op, options, out, GP_REDUCE_WIDTH, true);
  gp_check_same_type(context, fold.in, partials);
  fold.in = partials;
  if (options->offsets) return gp_fold_segments(context, &fold, options->offsets, out);
  const gp_output output = gp_output_of(context, out, fold.type, 1);
  gp_copy_items(context, gp_reduce_on_device(context, &fold), output.sink);
  return (gp_results){{output.result}};
}

gp_results gp_scan_after(gp_context *context, gp_node *partials, gp_node *x, const gp_operator *op,
                         const gp_options *options) {
  gp_fold fold = gp_scan_fold(context, x, op, options);
  gp_check_same_type(context, fold.in, partials);
  if (partials->length > 0) {
    const gp_fold earlier = {partials->type, partials, fold.op, fold.init, fold.has_init, NULL};
    fold.init = gp_last(context, gp_reduce_on_device(context, &earlier));
    fold.has_init = true;
  }
  return gp_run_scan(context, &fold, NULL, options);
}
