#include "prim/sets.h"

#include "prim/compact.h"
#include "prim/counts.h"
#include "prim/filling.h"
#include "prim/search.h"

static const gp_node_kind membership_kind = {
    .name = "Membership",
    .header = "sets",
    .children = {GP_READ_ONLY, GP_READ_ONLY, GP_READ_ONLY, GP_READ_ONLY},
    .flags = GP_HAS_CONSTANT};

// A search whose places are turned into answers as they are written.
static gp_node *ask(gp_context *context, gp_question question, gp_node *sorted, gp_node *needles,
                    gp_node *out, const gp_options *options) {
  needles = gp_counted_by(context, needles, out);
  const gp_output output = gp_output_like(context, out, &gp_bool, needles);
  gp_node *answer = GP_NODE(context, &membership_kind, .constant = question,
                            .children = {sorted, gp_length_of(context, sorted), needles,
                                         gp_search_ordering(context, sorted, needles, options)});
  gp_search(context, sorted, needles, false,
            &(gp_options){.out = {gp_onwrite(context, output.sink, answer, &gp_i64)},
                          .less = options->less,
                          .descending = options->descending});
  return output.result;
}

gp_results gp_contains(gp_context *context, gp_node *sorted, gp_node *needles,
                       const gp_options *options) {
  return (gp_results){{ask(context, GP_CONTAINED, sorted, needles, options->out[0], options)}};
}

// The items of `a` that have a match in `b`, or that have none.
static gp_results pick(gp_context *context, gp_question question, gp_node *a, gp_node *b,
                       const gp_options *options) {
  return gp_select(context, a, (gp_test){.flags = ask(context, question, b, a, NULL, options)},
                   options);
}

static gp_node *unmatched(gp_context *context, gp_node *a, gp_node *b, const gp_options *options) {
  const gp_options own = {.count = {gp_empty(context, &gp_i64, 1)},
                          .less = options->less,
                          .descending = options->descending};
  return pick(context, GP_UNMATCHED, a, b, &own).views[0];
}

typedef struct merging {
  gp_node *sides[2], *less;
  gp_node extent;
} merging;

static void write_merged(gp_context *context, const void *closure, gp_node *const *sinks,
                         gp_node *const *counts) {
  (void)counts;
  const merging *work = closure;
  GP_RUN(context, merge, &work->extent, .in = work->sides[0], .later = work->sides[1],
         .in_length = gp_length_of(context, work->sides[0]), .out = sinks[0], .less = work->less);
}

gp_results gp_combine_sets(gp_context *context, gp_set_operation operation, gp_node *a, gp_node *b,
                           const gp_options *options) {
  gp_check_same_type(context, a, b);
  if (operation == GP_INTERSECTION) return pick(context, GP_MATCHED, a, b, options);
  if (operation == GP_DIFFERENCE) return pick(context, GP_UNMATCHED, a, b, options);

  merging work = {.less = gp_ordering(context, options, a->type)};
  work.sides[0] = operation == GP_UNION ? a : unmatched(context, a, b, options);
  work.sides[1] = unmatched(context, b, a, options);
  work.extent = gp_joint_extent(context, work.sides[0], work.sides[1]);
  if (gp_failed(context)) return (gp_results){{gp_placeholder()}};
  return gp_fill(context,
                 &(gp_filling){.bound = work.extent.length,
                               .results = 1,
                               .types = {a->type},
                               .reads = {.inputs = {a, b, work.less}},
                               .total = work.extent.count,
                               .write = write_merged,
                               .work = &work},
                 options);
}
