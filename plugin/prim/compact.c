#include "prim/compact.h"

#include "prim/counts.h"
#include "prim/filling.h"

static const gp_node_kind flag_at_kind = {
    .name = "FlagAt", .header = "filling", .children = {GP_READ_ONLY}};
static const gp_node_kind run_bounds_kind = {.name = "RunBounds",
                                             .header = "filling",
                                             .children = {GP_READ_ONLY, GP_READ_ONLY, GP_READ_ONLY},
                                             .flags = GP_READABLE};

// With `equal` it keeps the heads of runs. Otherwise an item goes to the part of the first
// predicate that it passes, else to the next part, if there is one.
typedef struct compaction {
  gp_node *in, *equal, *predicates[2];
  int parts;
  enum { WHOLE, WITH_VALUES, WITH_FLAGS } items; // in the last two, `in` has pairs
} compaction;

static void write_compaction(gp_context *context, const void *closure, gp_node *const *sinks,
                             gp_node *const *counts) {
  const compaction *work = closure;
  gp_node *outs[GP_MAX_RESULTS] = {0}, *counters[GP_MAX_RESULTS] = {0};
  for (int k = 0; k < work->parts; k++) {
    outs[k] = sinks[k];
    counters[k] = gp_counter(context, counts[k]);
  }
  if (work->items != WHOLE)
    outs[0] = gp_zip_pair(
        context, sinks[0],
        work->items == WITH_VALUES ? sinks[1] : gp_discard(context, &gp_bool, sinks[0]->length));
  GP_RUN(context, compact, work->in, .in = work->in, .equal = work->equal,
         .choose = work->predicates[0], .choose_next = work->predicates[1], .out0 = outs[0],
         .out1 = outs[1], .out2 = outs[2], .count0 = counters[0], .count1 = counters[1],
         .count2 = counters[2], .parts = work->parts, .has_pairs = work->items != WHOLE,
         .predicates = !!work->predicates[0] + !!work->predicates[1]);
}

static gp_results compact(gp_context *context, compaction work, const gp_options *options) {
  if (gp_failed(context)) return (gp_results){{gp_placeholder()}};
  const gp_type *type = work.in->type;
  gp_filling filling = {
      .bound = work.in->length,
      .results = work.items == WITH_VALUES ? 2 : work.parts,
      .has_own_counts = work.parts > 1,
      .reads = {.inputs = {work.in, work.equal, work.predicates[0], work.predicates[1]}},
      .write = write_compaction,
      .work = &work};
  filling.may_overlap = filling.results == 1;
  for (int k = 0; k < filling.results; k++)
    filling.types[k] = work.items == WHOLE ? type : type->fields[k].type;
  return gp_fill(context, &filling, options);
}

static gp_node *as_bools(gp_context *context, gp_node *flags) {
  if (!gp_is_number(flags->type))
    gp_fail(context, GP_ARGUMENT, "flags must be booleans or numbers, not %s", flags->type->name);
  return gp_read_as(context, flags, &gp_bool);
}

gp_results gp_select(gp_context *context, gp_node *x, gp_test test, const gp_options *options) {
  compaction work = {.in = x, .parts = 1};
  if (test.flags) {
    work.in = gp_zip_pair(context, x, as_bools(context, test.flags));
    work.items = WITH_FLAGS;
  }
  work.predicates[0] = test.flags ? gp_member_at(context, &gp_bool, x->type->size)
                                  : gp_predicate(context, test.predicate, x->type);
  return compact(context, work, options);
}

gp_results gp_partition(gp_context *context, gp_node *x, const gp_test *tests, int count,
                        const gp_options *options) {
  compaction work = {.in = x, .parts = count + 1};
  for (int k = 0; k < count; k++) {
    gp_node *flags = tests[k].flags ? as_bools(context, tests[k].flags) : NULL;
    if (flags) gp_match(context, &work.in, &flags);
    work.predicates[k] = flags ? GP_NODE(context, &flag_at_kind, .children = {flags})
                               : gp_predicate(context, tests[k].predicate, x->type);
  }
  return compact(context, work, options);
}

gp_results gp_unique(gp_context *context, gp_node *keys, gp_node *values,
                     const gp_options *options) {
  compaction work = {.in = keys, .equal = gp_equality(context, options, keys->type), .parts = 1};
  if (values) {
    work.in = gp_zip_pair(context, keys, values);
    work.equal = gp_by_first(context, work.equal);
    work.items = WITH_VALUES;
  }
  return compact(context, work, options);
}

gp_results gp_run_offsets(gp_context *context, gp_node *keys, const gp_options *options) {
  const gp_node extent = gp_joint_extent(context, keys, &(gp_node){.length = 1});
  const gp_type *type = gp_position_type(context, options->out[0], options, keys->length);
  gp_node *bounds = GP_NODE(
      context, &run_bounds_kind,
      .children = {keys, gp_equality(context, options, keys->type), gp_length_of(context, keys)},
      .length = extent.length, .count = extent.count);
  return gp_select(context, gp_range(context, type, 0, 1, extent.length),
                   (gp_test){.flags = bounds}, options);
}

typedef struct run_totals {
  gp_node *keys, *equal;
  gp_fold fold;
  bool are_lengths;
} run_totals;

static void write_run_totals(gp_context *context, const void *closure, gp_node *const *sinks,
                             gp_node *const *counts) {
  const run_totals *work = closure;
  GP_RUN(context, reduce_runs, work->keys, GP_FOLD_SLOTS(work->fold), .keys = work->keys,
         .equal = work->equal, .keys_out = sinks[0],
         .out = gp_fold_sink(context, &work->fold, sinks[1]),
         .count = gp_counter(context, counts[0]), .are_lengths = work->are_lengths);
}

static gp_results reduce_runs(gp_context *context, gp_node *keys, gp_node *values,
                              const gp_operator *op, const gp_options *options, bool are_lengths) {
  gp_match(context, &keys, &values);
  run_totals work = {.keys = keys, .are_lengths = are_lengths};
  work.fold = gp_fold_of(context, values, op, options, options->out[1], GP_REDUCE_WIDTH, false);
  work.equal = gp_equality(context, options, keys->type);
  return gp_fill(context,
                 &(gp_filling){.bound = keys->length,
                               .results = 2,
                               .types = {keys->type, work.fold.type},
                               .reads = {.inputs = {keys, values, work.equal, work.fold.op}},
                               .write = write_run_totals,
                               .work = &work},
                 options);
}

gp_results gp_reduce_by_key(gp_context *context, gp_node *keys, gp_node *values,
                            const gp_operator *op, const gp_options *options) {
  return reduce_runs(context, keys, values, op, options, false);
}

gp_results gp_run_lengths(gp_context *context, gp_node *x, const gp_options *options) {
  const gp_node *out = options->out[1];
  if (out && gp_is_integer(out->type) && !gp_holds(out->type, x->length))
    gp_fail(context, GP_ARGUMENT, "%s cannot hold a run of %lld; use a wider type for out",
            out->type->name, (long long)x->length);
  gp_options counting = *options;
  counting.type = &gp_i64;
  return reduce_runs(context, x, gp_constant(context, &gp_i64, &(int64_t){1}, x->length),
                     gp_named_operator(GP_SUM), &counting, true);
}
