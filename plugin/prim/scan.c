#include "prim/scan.h"

static const gp_form heads_form = {"Heads", "views", "ar", 0, GP_READABLE};

gp_fold gp_scan_fold(gp_context *context, gp_node *x, const gp_operator *op,
                     const gp_options *options) {
  gp_node *out = options->out[0];
  const gp_fold fold = gp_fold_of(context, gp_counted_by(context, x, out), op, options, out,
                                  GP_SCAN_WIDTH, options->exclusive);
  if (options->exclusive && !fold.has_init)
    gp_fail(
        context, GP_ARGUMENT,
        "an exclusive scan starts with init, which only sum and product can do without; give one");
  return fold;
}

void gp_run_scan(gp_context *context, const gp_fold *fold, gp_node *heads, bool exclusive,
                 gp_node *sink) {
  GP_RUN(context, GP_SCAN, fold->in,
         .slots = {GP_FOLD_SLOTS(*fold), gp_give("out", gp_fold_sink(context, fold, sink)),
                   gp_give("heads", heads), gp_fixed("segmented", heads != NULL),
                   gp_fixed("heads_mark", heads && !heads->readable),
                   gp_fixed("exclusive", exclusive)});
}

static gp_results scan_between(gp_context *context, gp_node *heads, gp_node *x,
                               const gp_operator *op, const gp_options *options) {
  const gp_fold fold = gp_scan_fold(context, x, op, options);
  const gp_output output = gp_output_like(context, options->out[0], fold.type, fold.in);
  if (options->out[0])
    gp_check_uses(context, &(gp_uses){{output.result}, {fold.in}, {heads, fold.op}});
  gp_run_scan(context, &fold, heads, options->exclusive, output.sink);
  return (gp_results){{output.result}};
}

gp_results gp_scan(gp_context *context, gp_node *x, const gp_operator *op,
                   const gp_options *options) {
  return scan_between(context, NULL, x, op, options);
}

gp_results gp_scan_by_key(gp_context *context, gp_node *keys, gp_node *values,
                          const gp_operator *op, const gp_options *options) {
  gp_match(context, &keys, &values);
  gp_node *heads =
      GP_NODE(context, &heads_form, .children = {keys, gp_equality(context, options, keys->type)},
              .length = keys->length);
  return scan_between(context, heads, values, op, options);
}
