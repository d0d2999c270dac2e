#include "prim/reduce.h"

#include "expr/number.h"
#include "prim/copy.h"
#include "prim/exact.h"
#include "runtime/graph.h"

#include <string.h>

static const gp_node_kind extreme_kind = {
    .name = "Extreme", .header = "operators", .flags = GP_HAS_CONSTANT};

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

// Gives whether the kernel had a result. It fills `to` in whole words of four bytes.
static bool await_answer(gp_context *context, void *to, int64_t bytes) {
  gp_device *device = context->call->device;
  const size_t count = (size_t)gp_divide_up(bytes, 4);
  gp_wait(context, device, (int)count);
  // After a failure the kernel may still be running, and must not answer the next call.
  if (gp_failed(context)) device->backend->drain(device);

  unsigned long long *words = device->mailbox->answer;
  const bool has_result = !gp_failed(context) && words[0] >> 32 == GP_HAS_RESULT;
  for (size_t k = 0; has_result && k < count; k++) memcpy((char *)to + 4 * k, &words[k], 4);
  memset(words, GP_PENDING, count * sizeof *words);
  return has_result;
}

// The kernel writes straight to the host's memory, so one launch is all that it takes.
static void reduce_to_host(gp_context *context, const gp_fold *fold, gp_answer *answer) {
  const gp_type *computed = gp_arithmetic(fold->type);
  // Never written, but with it the kernel is the one that the option `out` uses.
  gp_node *out = gp_mailbox_buffer(context, fold->type, 1);
  if (!gp_may_wait(context)) return;
  run_reduce(context, fold, out, true);
  if (!await_answer(context, answer->item, computed->size)) return;
  answer->type = fold->type;
  if (computed != fold->type)
    gp_store_float(fold->type, answer->item, gp_load_float(computed, answer->item));
}

void gp_reduce(gp_context *context, gp_node *x, const gp_operator *op, const gp_options *options,
               gp_answer *answer) {
  gp_node *out = options->out[0];
  gp_fold fold = gp_fold_of(context, x, op, options, out, GP_REDUCE_WIDTH, true);
  if (fold.rounding) fold = gp_grouped_exact_fold(context, fold);
  if (!out && fold.rounding) { // the mailbox would get the accumulator
    gp_download(context, gp_reduce_on_device(context, &fold), answer->item);
    answer->type = gp_failed(context) ? NULL : fold.type;
    return;
  }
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

gp_fold gp_extreme_fold(gp_context *context, gp_node *x, bool largest) {
  gp_node *placed = gp_zip_pair(context, x, gp_offsets_of(context, x));
  return gp_plain_fold(context, placed,
                       GP_NODE(context, &extreme_kind, .type = placed->type, .constant = largest));
}

void gp_arg_extreme(gp_context *context, gp_node *x, bool largest, const gp_options *options,
                    gp_answer *answer) {
  const gp_fold fold = gp_extreme_fold(context, x, largest);
  reduce_to_host(context, &fold, answer);
  if (!answer->type) return;
  answer->position =
      options->base + gp_load_integer(&gp_i64, answer->item + fold.type->fields[1].offset);
  answer->type = x->type;
}

void gp_find(gp_context *context, gp_node *x, const gp_operator *predicate,
             const gp_options *options, gp_answer *answer) {
  const bool has_item = x->type->size <= GP_LARGEST_FOUND_ITEM;
  const gp_type *found = gp_pair(context, &gp_i64, has_item ? x->type : &gp_u8);
  gp_node *passes = gp_predicate(context, predicate, x->type);
  if (!gp_device_started(context, context->call->device) || !gp_may_wait(context)) return;
  GP_RUN(context, find, x, .in = x, .passes = passes);
  const bool is_found = await_answer(context, answer->item, found->size);
  // Other data may have an item to read, which takes a kernel if `x` is a view.
  gp_node *items = has_item ? NULL : gp_with_count(context, x, NULL);
  if (items && context->precompilation)
    gp_download(context, gp_slice(context, items, 0, 0), answer->item);
  if (!is_found) return;

  const int64_t offset = gp_load_integer(&gp_i64, answer->item);
  answer->type = x->type;
  answer->position = options->base + offset;
  if (has_item)
    memmove(answer->item, answer->item + found->fields[1].offset, (size_t)x->type->size);
  else
    gp_download(context, gp_slice(context, items, offset, 1), answer->item);
}
