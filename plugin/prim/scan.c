#include "prim/scan.h"

#include "prim/exact.h"

static const gp_node_kind heads_kind = {.name = "Heads",
                                        .header = "views",
                                        .children = {GP_ANY_ITEM, GP_READ_ONLY},
                                        .flags = GP_READABLE | GP_READS_NEIGHBOURS};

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

gp_results gp_run_scan(gp_context *context, const gp_fold *fold, gp_node *heads,
                       const gp_options *options) {
  const gp_output output = gp_output_like(context, options->out[0], fold->type, fold->in);
  if (options->out[0])
    gp_check_uses(context, &(gp_uses){.outputs = {output.result},
                                      .in_place = {fold->in},
                                      .inputs = {heads, fold->op}});
  gp_node *sink = gp_fold_sink(context, fold, output.sink);
  if (fold->rounding && !heads)
    gp_scan_exactly(context, fold, sink, options->exclusive);
  else
    GP_RUN(context, scan, fold->in, GP_FOLD_SLOTS(*fold), .out = sink, .heads = heads,
           .segmented = heads != NULL, .exclusive = options->exclusive);
  return (gp_results){{output.result}};
}

gp_results gp_scan(gp_context *context, gp_node *x, const gp_operator *op,
                   const gp_options *options) {
  const gp_fold fold = gp_scan_fold(context, x, op, options);
  return gp_run_scan(context, &fold, NULL, options);
}

gp_results gp_scan_by_key(gp_context *context, gp_node *keys, gp_node *values,
                          const gp_operator *op, const gp_options *options) {
  gp_match(context, &keys, &values);
  gp_node *heads =
      GP_NODE(context, &heads_kind, .children = {keys, gp_equality(context, options, keys->type)},
              .length = keys->length);
  const gp_fold fold = gp_scan_fold(context, values, op, options);
  return gp_run_scan(context, &fold, heads, options);
}
