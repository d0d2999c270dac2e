#include "prim/expand.h"

#include "prim/counts.h"
#include "prim/filling.h"
#include "prim/fold.h"
#include "prim/search.h"

static const gp_node_kind saturating_sum_kind = {.name = "SaturatingSum", .header = "expansion"};
static const gp_node_kind distance_kind = {.name = "Distance", .header = "expansion"};
static const gp_node_kind bound_kind = {
    .name = "Bound",
    .header = "expansion",
    .children = {GP_READ_ONLY, GP_READ_ONLY, GP_READ_ONLY, GP_READ_ONLY, GP_READ_ONLY},
    .flags = GP_READABLE | GP_HAS_CONSTANT | GP_SELDOM_READ};
static const gp_node_kind emissions_kind = {.name = "Emissions",
                                            .header = "expansion",
                                            .children = {GP_READ_ONLY, GP_READ_ONLY, GP_READ_ONLY},
                                            .words = 1,
                                            .flags = GP_READABLE};
static const gp_node_kind write_emitted_kind = {
    .name = "WriteEmitted",
    .header = "expansion",
    .children = {GP_READ_ONLY, GP_READ_ONLY, GP_WRITTEN}};

void gp_write_expansion(gp_context *context, const gp_expansion *expansion, gp_node *owners,
                        gp_node *ranks, gp_node *count) {
  gp_node *counts = expansion->counts;
  const int64_t capacity = (owners ? owners : ranks)->length;
  gp_node *nowhere = gp_discard(context, &gp_i64, capacity);
  GP_RUN(context, expand, counts, .counts = counts,
         .starts = expansion->starts ? expansion->starts
                                     : gp_constant(context, &gp_i64, NULL, counts->length),
         .out = gp_write_as(context, owners ? owners : nowhere, &gp_i64),
         .ranks = gp_write_as(context, ranks ? ranks : nowhere, &gp_i64),
         .count = gp_counter(context, count), .origin = expansion->origin, .capacity = capacity);
}

static void write_positions(gp_context *context, const void *expansion, gp_node *const *sinks,
                            gp_node *const *counts) {
  gp_write_expansion(context, expansion, sinks[0], sinks[1], counts[0]);
}

// A rank is at most its count, and at most the result's length.
static void check_ranks(gp_context *context, const gp_expansion *expansion, const gp_node *ranks,
                        int64_t length) {
  const int64_t largest =
      gp_min(length, gp_largest(expansion->counts->type)) - 1 + expansion->origin;
  gp_position_type(context, ranks, &(gp_options){0}, largest);
}

// New buffers have a length only by now.
static void write_new_ranks(gp_context *context, const void *expansion, gp_node *const *sinks,
                            gp_node *const *counts) {
  check_ranks(context, expansion, sinks[1], sinks[1]->length);
  write_positions(context, expansion, sinks, counts);
}

gp_results gp_expand(gp_context *context, gp_node *counts, const gp_options *options) {
  if (!gp_is_integer(counts->type) && counts->type != &gp_bool)
    gp_fail(context, GP_ARGUMENT, "counts must be integers, not %s", counts->type->name);
  const gp_node *ranks_out = options->out[1];
  gp_filling filling = {.bound = GP_UNBOUNDED,
                        .results = 1 + options->ranks,
                        .reads = {.inputs = {counts}},
                        .write = options->ranks && !ranks_out ? write_new_ranks : write_positions};
  filling.types[0] =
      gp_position_type(context, options->out[0], options, counts->length - 1 + options->base);
  filling.types[1] = ranks_out ? ranks_out->type : gp_position_type(context, NULL, options, 0);
  const gp_expansion expansion = {counts, NULL, options->base};
  if (ranks_out)
    check_ranks(context, &expansion, ranks_out, gp_min(options->out[0]->length, ranks_out->length));
  filling.work = &expansion;
  return gp_fill(context, &filling, options);
}

static gp_node *bounds_of(gp_context *context, gp_node *needles, gp_node *sorted, bool upper,
                          const gp_options *options) {
  gp_options order = {.less = options->less, .descending = options->descending};
  gp_node *less = gp_search_ordering(context, sorted, needles, &order);
  gp_node *kept = order.out[0] = gp_empty_if_room(context, &gp_i64, needles->length);
  if (kept) gp_search(context, sorted, needles, upper, &order);
  return GP_NODE(context, &bound_kind, .type = &gp_i64, .constant = upper,
                 .children = {kept ? kept : gp_empty(context, &gp_i64, 0), needles, sorted,
                              gp_length_of(context, sorted), less},
                 .length = needles->length, .count = needles->count);
}

gp_results gp_inner_join(gp_context *context, gp_node *a, gp_node *sorted,
                         const gp_options *options) {
  gp_filling filling = {.bound = GP_UNBOUNDED, .results = 2, .write = write_positions};
  const gp_node *const sides[] = {a, sorted};
  for (int k = 0; k < 2; k++)
    filling.types[k] =
        gp_position_type(context, options->out[k], options, sides[k]->length - 1 + options->base);
  gp_node *lower = bounds_of(context, a, sorted, false, options);
  gp_node *upper = bounds_of(context, a, sorted, true, options);
  gp_node *matches = gp_map(context, gp_zip_pair(context, lower, upper),
                            GP_NODE(context, &distance_kind, .type = &gp_i64));
  const gp_expansion expansion = {matches, lower, options->base};
  filling.reads = (gp_uses){.inputs = {matches}}; // and through it the parameters of `less`
  filling.work = &expansion;
  return gp_fill(context, &filling, options);
}

typedef struct emission {
  gp_node *stretches;
  gp_node *ends; // of what each emits
} emission;

static emission count_emitted(gp_context *context, gp_node *x, gp_node *op) {
  enum { FIRST_FALLBACK = 1024, GROWTH = 32 };
  int64_t size = 1;
  gp_node *ends = gp_empty_if_room(context, &gp_i64, x->length);
  while (!ends && size < x->length) {
    size = gp_max(size * GROWTH, FIRST_FALLBACK);
    ends = gp_empty_if_room(context, &gp_i64, gp_divide_up(x->length, size));
  }
  if (!ends) ends = gp_empty(context, &gp_i64, 1);
  if (size == 1) ends = gp_with_count(context, ends, x->count);
  gp_node *stretches = GP_NODE(context, &emissions_kind, .type = &gp_i64, .words = {(uint64_t)size},
                               .children = {x, gp_length_of(context, x), op},
                               .length = ends->length, .count = ends->count);
  gp_copy_items(context, stretches, ends);
  const gp_fold fold =
      gp_plain_fold(context, ends, GP_NODE(context, &saturating_sum_kind, .type = &gp_i64));
  GP_RUN(context, scan, ends, GP_FOLD_SLOTS(fold), .out = ends);
  return (emission){stretches, ends};
}

static void write_emitted(gp_context *context, const void *closure, gp_node *const *sinks,
                          gp_node *const *counts) {
  (void)counts;
  const emission *work = closure;
  GP_RUN(context, each, work->ends,
         .op = GP_NODE(context, &write_emitted_kind,
                       .children = {work->stretches, work->ends, sinks[0]}));
}

gp_results gp_flat_map(gp_context *context, gp_node *x, const gp_operator *op, const gp_type *type,
                       const gp_options *options) {
  gp_node *emitting = gp_emitting(context, op, x->type, type ? type : x->type, !type);
  const emission work = count_emitted(context, x, emitting);
  return gp_fill(context,
                 &(gp_filling){.bound = GP_UNBOUNDED,
                               .results = 1,
                               .types = {emitting->type},
                               .reads = {.inputs = {x, emitting}},
                               .total = gp_last(context, work.ends),
                               .write = write_emitted,
                               .work = &work},
                 options);
}
