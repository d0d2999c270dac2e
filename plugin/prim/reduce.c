#include "prim/reduce.h"

#include "expr/number.h"
#include "prim/copy.h"
#include "runtime/graph.h"

#include <string.h>

static const gp_node_kind extreme_kind = {
    .name = "Extreme", .header = "operators", .flags = GP_HAS_CONSTANT};
static const gp_node_kind offset_if_kind = {
    .name = "OffsetIf", .header = "operators", .children = {GP_READ_ONLY}};

static void run_reduce(gp_context *context, const gp_fold *fold, gp_node *out, bool answers) {
  GP_RUN(context, reduce, fold->in, GP_FOLD_SLOTS(*fold), .out = gp_fold_sink(context, fold, out),
         .answers = answers);
}

gp_node *gp_reduce_on_device(gp_context *context, const gp_fold *fold) {
  gp_node *total = gp_empty(context, fold->type, 1);
  if (fold->in->count || fold->in->length == 0)
    gp_zero(context, context->call->device, gp_address(total), gp_bytes(total));
  run_reduce(context, fold, total, false);
  return total;
}

// The kernel writes straight to the host's memory, so one launch is all that it takes.
static void reduce_to_host(gp_context *context, const gp_fold *fold, gp_answer *answer) {
  gp_device *device = context->call->device;
  const gp_type *computed = gp_arithmetic(fold->type);
  const size_t count = (size_t)gp_divide_up(computed->size, 4);
  // Never written, but with it the kernel is the one that the option `out` uses.
  gp_node *out = gp_mailbox_buffer(context, fold->type, 1);
  if (!gp_may_wait(context)) return;
  run_reduce(context, fold, out, true);
  gp_wait(context, device, (int)count);
  // After a failure the kernel may still be running, and must not answer the next call.
  if (gp_failed(context)) device->backend->drain(device);

  unsigned long long *words = device->mailbox->answer;
  if (!gp_failed(context) && words[0] >> 32 == GP_HAS_RESULT) {
    answer->type = fold->type;
    for (size_t k = 0; k < count; k++) memcpy(answer->item + 4 * k, &words[k], 4);
    if (computed != fold->type)
      gp_store_float(fold->type, answer->item, gp_load_float(computed, answer->item));
  }
  memset(words, GP_PENDING, count * sizeof *words);
}

void gp_reduce(gp_context *context, gp_node *x, const gp_operator *op, const gp_options *options,
               gp_answer *answer) {
  gp_node *out = options->out[0];
  const gp_fold fold = gp_fold_of(context, x, op, options, out, GP_REDUCE_WIDTH, true);
  if (!out) {
    reduce_to_host(context, &fold, answer);
    return;
  }
  const gp_output output = gp_output_of(context, out, fold.type, 1);
  gp_check_uses(context, &(gp_uses){.outputs = {out}, .inputs = {x, fold.op}});
  run_reduce(context, &fold, output.sink, false);
}

void gp_check_room_to_count(gp_context *context, const gp_node *x, const gp_options *options) {
  const gp_node *init = options->init, *out = options->out[0];
  const int64_t start =
      init && gp_is_integer(init->type) ? gp_load_integer(init->type, init->words) : 0;
  const int64_t most = gp_min(start, INT64_MAX - x->length) + x->length;
  const gp_type *const stages[] = {options->type, out ? out->type : NULL};
  for (int k = 0; k < GP_COUNT_OF(stages); k++)
    if (stages[k] && gp_is_integer(stages[k]) && !gp_holds(stages[k], most))
      gp_fail(context, GP_ARGUMENT, "%s cannot hold a count of %lld; use a wider type%s",
              stages[k]->name, (long long)most, k ? " for out" : "");
}

void gp_arg_extreme(gp_context *context, gp_node *x, bool largest, const gp_options *options,
                    gp_answer *answer) {
  if (!gp_is_number(x->type))
    gp_fail(context, GP_ARGUMENT, "items of type %s have no order of their own; pick a field first",
            x->type->name);
  gp_node *placed = gp_zip_pair(context, x, gp_offsets_of(context, x));
  const gp_fold fold = gp_plain_fold(
      context, placed, GP_NODE(context, &extreme_kind, .type = placed->type, .constant = largest));
  reduce_to_host(context, &fold, answer);
  if (!answer->type) return;
  answer->position =
      options->base + gp_load_integer(&gp_i64, answer->item + placed->type->fields[1].offset);
  answer->type = x->type;
}

// Stretches grow eightfold, so an early find is quick and a late one costs few waits.
void gp_find(gp_context *context, gp_node *x, const gp_operator *predicate,
             const gp_options *options, gp_answer *answer) {
  x = gp_settle(context, x);
  gp_node *test = GP_NODE(context, &offset_if_kind, .type = &gp_i64,
                          .children = {gp_predicate(context, predicate, x->type)});
  gp_node *offsets = gp_map(context, x, test);
  gp_node *least = gp_combiner(context, gp_named_operator(GP_MIN), &gp_i64, &gp_i64, false);
  int64_t found = INT64_MAX, first = 0, stretch = 1 << 20;
  do {
    const gp_fold fold = gp_plain_fold(
        context, gp_slice(context, offsets, first, gp_min(stretch, x->length - first)), least);
    reduce_to_host(context, &fold, answer);
    if (answer->type) found = gp_load_integer(&gp_i64, answer->item);
    first += stretch;
    stretch *= 8;
  } while (found == INT64_MAX && first < x->length && !gp_failed(context));

  answer->type = found == INT64_MAX ? NULL : x->type;
  // Other data may have an item to read, which takes a kernel if `x` is a view.
  if (context->precompilation) gp_download(context, gp_slice(context, x, 0, 0), answer->item);
  if (!answer->type) return;
  answer->position = options->base + found;
  gp_download(context, gp_slice(context, x, found, 1), answer->item);
}
