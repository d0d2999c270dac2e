#include "prim/statistics.h"

#include "prim/copy.h"
#include "prim/groups.h"
#include "prim/reduce.h"
#include "prim/sort.h"

#include <string.h>

static const gp_node_kind mean_kind = {
    .name = "Mean", .header = "statistics", .children = {GP_READ_ONLY}, .flags = GP_SELDOM_READ};
static const gp_node_kind variance_kind = {.name = "Variance",
                                           .header = "statistics",
                                           .children = {GP_READ_ONLY},
                                           .words = 1,
                                           .flags = GP_SELDOM_READ};
static const gp_node_kind sample_kind = {.name = "Sample",
                                         .header = "statistics",
                                         .children = {GP_READ_ONLY, GP_READ_ONLY},
                                         .flags = GP_READABLE};
static const gp_node_kind deviation_kind = {
    .name = "Deviation", .header = "statistics", .children = {GP_READ_ONLY}};
static const gp_node_kind moments_of_kind = {.name = "MomentsOf", .header = "statistics"};
static const gp_node_kind join_moments_kind = {.name = "JoinMoments", .header = "statistics"};
static const gp_node_kind quantiles_kind = {.name = "Quantiles",
                                            .header = "statistics",
                                            .children = {GP_READ_ONLY, GP_READ_ONLY, GP_READ_ONLY},
                                            .flags = GP_READABLE | GP_HAS_REPORTER};

static void check_items(gp_context *context, const gp_node *x, bool are_fit) {
  if (!are_fit)
    gp_fail(context, GP_ARGUMENT,
            "items of type %s are no numbers; pick a field, as in x:field \"%s\"", x->type->name,
            x->type->fields[0].name);
}

static gp_fold sum_in(gp_context *context, gp_node *x, const gp_type *type) {
  return gp_fold_of(context, x, gp_named_operator(GP_SUM), &(gp_options){.type = type}, NULL,
                    GP_REDUCE_WIDTH, true);
}

// `finish` turns a group's total into its result.
static gp_results summarise(gp_context *context, const gp_groups *groups, const gp_fold *fold,
                            gp_node *finish, const gp_options *options) {
  const gp_output output = gp_output_like(context, options->out[0], finish->type, &groups->extent);
  if (options->out[0])
    gp_check_uses(context,
                  &(gp_uses){.outputs = {output.result}, .inputs = {fold->in, options->offsets}});
  gp_fold_groups(context, groups, fold, gp_onwrite(context, output.sink, finish, fold->in->type));
  return (gp_results){{output.result}};
}

gp_results gp_mean(gp_context *context, gp_node *x, const gp_options *options) {
  check_items(context, x, gp_has_arithmetic(x->type));
  const gp_groups groups = gp_groups_of(context, x, options->offsets);
  const gp_fold sum = sum_in(context, x, gp_shaped_like(x->type, &gp_f64));
  return summarise(context, &groups, &sum,
                   GP_NODE(context, &mean_kind, .type = sum.type, .children = {groups.bounds}),
                   options);
}

// Sums of deviations need no division, and lose next to nothing if the pivot is near the mean.
static gp_fold deviations(gp_context *context, gp_node *x) {
  const gp_fold sample =
      sum_in(context,
             GP_NODE(context, &sample_kind, .type = &gp_f64,
                     .children = {x, gp_length_of(context, x)}, .length = GP_VARIANCE_SAMPLES),
             &gp_f64);
  gp_node *deviation = GP_NODE(context, &deviation_kind, .type = gp_vector(&gp_f64, 2),
                               .children = {gp_reduce_on_device(context, &sample)});
  return sum_in(context, gp_map(context, x, deviation), deviation->type);
}

static gp_fold moments(gp_context *context, gp_node *x) {
  const gp_type *type = gp_vector(&gp_f64, 3);
  gp_fold fold =
      gp_plain_fold(context, gp_map(context, x, GP_NODE(context, &moments_of_kind, .type = type)),
                    GP_NODE(context, &join_moments_kind, .type = type));
  fold.has_init = true;
  return fold;
}

gp_results gp_variance(gp_context *context, gp_node *x, const gp_options *options) {
  check_items(context, x, gp_is_number(x->type));
  const gp_groups groups = gp_groups_of(context, x, options->offsets);
  const gp_fold fold = options->offsets ? moments(context, x) : deviations(context, x);
  gp_parts finish = {.type = &gp_f64, .children = {groups.bounds}};
  memcpy(finish.words, &options->ddof, sizeof options->ddof);
  return summarise(context, &groups, &fold, gp_node_new(context, &variance_kind, &finish), options);
}

gp_results gp_quantile(gp_context *context, gp_node *x, gp_node *shares, double share,
                       const gp_options *options) {
  check_items(context, x, gp_is_number(x->type));
  if (shares && options->offsets)
    gp_fail(context, GP_ARGUMENT,
            "give a list of q, or offsets, but not both; make a call for each q");
  const gp_groups groups = gp_groups_of(context, x, options->offsets);
  const gp_node *extent = shares ? shares : &groups.extent;
  shares = shares ? gp_read_as(context, shares, &gp_f64)
                  : gp_constant(context, &gp_f64, &share, extent->length);
  const gp_results sorted = options->offsets
                                ? gp_segmented_sort(context, x, options->offsets, &(gp_options){0})
                                : gp_sort(context, x, NULL, &(gp_options){0});
  if (gp_failed(context)) return sorted;
  gp_node *quantiles = GP_NODE(context, &quantiles_kind, .type = &gp_f64,
                               .children = {sorted.views[0], groups.bounds, shares},
                               .length = extent->length, .count = extent->count);
  return gp_copy(context, quantiles, &(gp_options){.out = {options->out[0]}});
}
