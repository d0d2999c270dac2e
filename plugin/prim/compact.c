#include "prim/compact.h"

#include "runtime/device.h"

// Results that are as long as the input until their counts are known.
typedef struct outputs {
  const gp_options *options;
  int64_t bound;
  int result_count, count_count;
  gp_node *results[GP_MAX_RESULTS], *sinks[GP_MAX_RESULTS], *counts[GP_MAX_RESULTS];
} outputs;

// Without the option `count`, the counts go to the mailbox.
static outputs start_outputs(gp_context *context, const gp_node *x, const gp_options *options,
                             int count_count) {
  outputs made = {.options = options, .bound = x->length, .count_count = count_count};
  gp_node *mailbox = options->count[0] ? NULL : gp_mailbox_buffer(context, &gp_i64, count_count);
  for (int k = 0; k < count_count; k++) {
    gp_node *count = made.counts[k] =
        mailbox ? gp_slice(context, mailbox, k, 1) : options->count[k];
    if (count && !gp_holds(count->type, x->length))
      gp_fail(context, GP_ARGUMENT, "a count of type %s cannot hold %lld; use a wider one",
              count->type->name, (long long)x->length);
  }
  return made;
}

static gp_node *add_output(gp_context *context, outputs *made, const gp_type *type) {
  gp_node *out = made->options->out[made->result_count];
  if (out && out->length < made->bound)
    gp_fail(context, GP_ARGUMENT, "out has %lld items, but must be as long as the input, %lld",
            (long long)out->length, (long long)made->bound);
  gp_node *result = out ? gp_with_count(context, out, NULL) : gp_empty(context, type, made->bound);
  if (result->length > made->bound) result = gp_slice(context, result, 0, made->bound);
  made->results[made->result_count] = result;
  return made->sinks[made->result_count++] = gp_write_as(context, result, type);
}

static void check_outputs(gp_context *context, const outputs *made, gp_uses uses) {
  for (int k = 0; k < GP_MAX_RESULTS; k++) {
    uses.outputs[k] = made->options->out[k] ? made->results[k] : NULL;
    uses.outputs[GP_MAX_RESULTS + k] = made->options->count[k];
  }
  gp_check_uses(context, &uses);
}

// A short result moves out of a large buffer, so as not to keep it.
static gp_node *cut(gp_context *context, gp_node *result, int64_t length, bool is_new) {
  if (length == result->length) return result;
  gp_node *filled = gp_slice(context, result, 0, length);
  const bool is_wasteful = is_new && gp_bytes(result) > 1 << 20 && length <= result->length / 8;
  return is_wasteful ? gp_evaluate(context, filled) : filled;
}

static gp_results finish_outputs(gp_context *context, const outputs *made) {
  gp_device *device = context->call->device;
  const bool waits = !made->options->count[0];
  if (waits) gp_wait(context, device, 0);
  int64_t lengths[GP_MAX_RESULTS] = {0};
  for (int k = 0; waits && k < made->count_count && !gp_failed(context); k++)
    lengths[k] = device->mailbox->counts[k];

  gp_results results = {{0}};
  for (int k = 0; k < made->result_count; k++) {
    const int count = made->count_count > 1 ? k : 0;
    results.views[k] = waits
                           ? cut(context, made->results[k], lengths[count], !made->options->out[k])
                           : gp_with_count(context, made->results[k], made->counts[count]);
  }
  return results;
}

// With `equal` it keeps the heads of runs. Otherwise an item goes to the part of the first
// predicate that it passes, else to the next part, if there is one.
typedef struct compaction {
  gp_node *in, *equal, *predicates[2];
  int parts;
  gp_node *sinks[GP_MAX_RESULTS];
} compaction;

static gp_results compact(gp_context *context, compaction work, const outputs *made) {
  check_outputs(context, made,
                (gp_uses){.inputs = {work.in, work.equal, work.predicates[0], work.predicates[1]}});
  gp_node *counters[GP_MAX_RESULTS] = {0};
  for (int k = 0; k < work.parts; k++) counters[k] = gp_counter(context, made->counts[k]);
  GP_RUN(context, compact, work.in, .in = work.in, .equal = work.equal,
         .choose = work.predicates[0], .choose_next = work.predicates[1], .out0 = work.sinks[0],
         .out1 = work.sinks[1], .out2 = work.sinks[2], .count0 = counters[0], .count1 = counters[1],
         .count2 = counters[2], .parts = work.parts,
         .predicates = !!work.predicates[0] + !!work.predicates[1]);
  return finish_outputs(context, made);
}

static gp_results divide(gp_context *context, gp_node *x, const gp_operator *first,
                         const gp_operator *second, int parts, const gp_options *options) {
  compaction work = {.in = x,
                     .parts = parts,
                     .predicates = {gp_predicate(context, first, x->type),
                                    second ? gp_predicate(context, second, x->type) : NULL}};
  outputs made = start_outputs(context, x, options, parts);
  for (int k = 0; k < parts; k++) work.sinks[k] = add_output(context, &made, x->type);
  return compact(context, work, &made);
}

gp_results gp_select(gp_context *context, gp_node *x, const gp_operator *predicate,
                     const gp_options *options) {
  return divide(context, x, predicate, NULL, 1, options);
}

gp_results gp_partition(gp_context *context, gp_node *x, const gp_operator *first,
                        const gp_operator *second, const gp_options *options) {
  return divide(context, x, first, second, second ? 3 : 2, options);
}

gp_results gp_select_flagged(gp_context *context, gp_node *x, gp_node *flags,
                             const gp_options *options) {
  if (!gp_is_number(flags->type))
    gp_fail(context, GP_ARGUMENT, "flags must be booleans or numbers, not %s", flags->type->name);
  gp_node *flagged = gp_zip_pair(context, x, gp_read_as(context, flags, &gp_bool));
  outputs made = start_outputs(context, x, options, 1);
  gp_node *sink = gp_zip_pair(context, add_output(context, &made, x->type),
                              gp_discard(context, &gp_bool, x->length));
  gp_node *flag = gp_member_at(context, &gp_bool, x->type->size);
  return compact(context,
                 (compaction){.in = flagged, .predicates = {flag}, .parts = 1, .sinks = {sink}},
                 &made);
}

gp_results gp_unique(gp_context *context, gp_node *keys, gp_node *values,
                     const gp_options *options) {
  compaction work = {.in = keys, .equal = gp_equality(context, options, keys->type), .parts = 1};
  if (values) work.in = gp_zip_pair(context, keys, values);
  outputs made = start_outputs(context, keys, options, 1);
  work.sinks[0] = add_output(context, &made, keys->type);
  if (values) {
    work.equal = gp_by_first(context, work.equal);
    work.sinks[0] = gp_zip_pair(context, work.sinks[0], add_output(context, &made, values->type));
  }
  return compact(context, work, &made);
}

static gp_results reduce_runs(gp_context *context, gp_node *keys, gp_node *values,
                              const gp_operator *op, const gp_options *options, bool are_lengths) {
  gp_match(context, &keys, &values);
  const gp_fold fold =
      gp_fold_of(context, values, op, options, options->out[1], GP_REDUCE_WIDTH, false);
  gp_node *equal = gp_equality(context, options, keys->type);
  outputs made = start_outputs(context, keys, options, 1);
  gp_node *keys_out = add_output(context, &made, keys->type);
  gp_node *totals = gp_fold_sink(context, &fold, add_output(context, &made, fold.type));
  check_outputs(context, &made, (gp_uses){.inputs = {keys, values, equal, fold.op}});
  GP_RUN(context, reduce_runs, keys, GP_FOLD_SLOTS(fold), .keys = keys, .equal = equal,
         .keys_out = keys_out, .out = totals, .count = gp_counter(context, made.counts[0]),
         .are_lengths = are_lengths);
  return finish_outputs(context, &made);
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
