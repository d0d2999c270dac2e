#include "prim/sets.h"

#include "prim/counts.h"
#include "prim/filling.h"
#include "prim/search.h"

static const gp_node_kind membership_kind = {
    .name = "Membership",
    .header = "sets",
    .children = {GP_READ_ONLY, GP_READ_ONLY, GP_READ_ONLY, GP_READ_ONLY}};

// A search whose places are turned into answers as they are written.
gp_results gp_contains(gp_context *context, gp_node *sorted, gp_node *needles,
                       const gp_options *options) {
  needles = gp_counted_by(context, needles, options->out[0]);
  const gp_output output = gp_output_like(context, options->out[0], &gp_bool, needles);
  gp_node *answer = GP_NODE(context, &membership_kind,
                            .children = {sorted, gp_length_of(context, sorted), needles,
                                         gp_search_ordering(context, sorted, needles, options)});
  gp_search(context, sorted, needles, false,
            &(gp_options){.out = {gp_onwrite(context, output.sink, answer, &gp_i64)},
                          .less = options->less,
                          .descending = options->descending});
  return (gp_results){{output.result}};
}

typedef struct combination {
  gp_set_operation operation;
  gp_node *a, *b, *less;
  gp_node extent;
} combination;

static void write_combined(gp_context *context, const void *closure, gp_node *const *sinks,
                           gp_node *const *counts) {
  const combination *work = closure;
  GP_RUN(context, set_operation, &work->extent, .in = work->a, .later = work->b,
         .in_length = gp_length_of(context, work->a), .out = sinks[0], .less = work->less,
         .count = gp_counter(context, counts[0]), .keeps = work->operation);
}

gp_results gp_combine_sets(gp_context *context, gp_set_operation operation, gp_node *a, gp_node *b,
                           const gp_options *options) {
  gp_check_same_type(context, a, b);
  const combination work = {operation, a, b, gp_ordering(context, options, a->type),
                            gp_joint_extent(context, a, b)};
  if (gp_failed(context)) return (gp_results){{gp_placeholder()}};
  return gp_fill(context,
                 &(gp_filling){.bound = operation & GP_ONLY_IN_B ? work.extent.length : a->length,
                               .results = 1,
                               .types = {a->type},
                               .reads = {.inputs = {a, b, work.less}},
                               .may_overlap = true,
                               .write = write_combined,
                               .work = &work},
                 options);
}
