#include "prim/topk.h"

#include "prim/compact.h"
#include "prim/counts.h"
#include "prim/histogram.h"
#include "prim/scan.h"
#include "prim/sort.h"
#include "runtime/device.h"

enum { DIGIT_BITS = 11 };

static const gp_node_kind next_digit_kind = {
    .name = "NextDigit", .header = "threshold", .children = {GP_READ_ONLY}, .words = 3};
static const gp_node_kind add_digit_kind = {
    .name = "AddDigit",
    .header = "threshold",
    .children = {GP_READ_ONLY, GP_READ_ONLY, GP_WRITTEN, GP_READ_ONLY},
    .words = 1};
static const gp_node_kind reaches_kind = {.name = "Reaches",
                                          .header = "threshold",
                                          .children = {GP_READ_ONLY},
                                          .words = 1,
                                          .flags = GP_HAS_CONSTANT};
static const gp_node_kind ties_kind = {.name = "Ties",
                                       .header = "threshold",
                                       .children = {GP_ANY_ITEM, GP_READ_ONLY, GP_READ_ONLY},
                                       .flags = GP_WRITABLE};

// Finds the k-th best key, a histogram a digit. Gives a one-item buffer of its Threshold.
static gp_node *find_threshold(gp_context *context, gp_node *keys, gp_node *k, uint64_t flip) {
  const int width = 8 * (int)keys->type->size, digits = (int)gp_divide_up(width, DIGIT_BITS);
  gp_node *steps = gp_empty(context, gp_pair(context, &gp_u64, &gp_i64), digits + 1);
  gp_zero(context, context->call->device, gp_address(steps), gp_bytes(steps));
  gp_node *all_counts = gp_empty(context, &gp_i64, 1 << DIGIT_BITS);
  gp_node *sum = gp_combiner(context, gp_named_operator(GP_SUM), &gp_i64, &gp_i64, false);

  for (int digit = 0; digit < digits; digit++) {
    const int high = width - digit * DIGIT_BITS, shift = (int)gp_max(high - DIGIT_BITS, 0);
    gp_node *known = gp_slice(context, steps, digit, 1),
            *counts = gp_slice(context, all_counts, 0, 1 << (high - shift));
    const uint64_t known_mask = digit ? UINT64_MAX << high : 0;
    gp_run_histogram(context, keys,
                     GP_NODE(context, &next_digit_kind, .children = {known},
                             .words = {flip, known_mask, (uint64_t)shift}),
                     counts);
    const gp_fold running = gp_plain_fold(context, counts, sum);
    gp_run_scan(context, &running, NULL, false, counts);
    gp_for_each(context, counts->length,
                GP_NODE(context, &add_digit_kind,
                        .children = {known, counts, gp_slice(context, steps, digit + 1, 1), k},
                        .words = {(uint64_t)shift}));
  }
  return gp_slice(context, steps, digits, 1);
}

// A new buffer of the offsets of the k best keys, best first.
static gp_node *best_offsets(gp_context *context, gp_node *keys, const gp_node *extent,
                             bool smallest) {
  gp_node *k = gp_length_of(context, extent);
  const uint64_t flip = smallest ? 0 : UINT64_MAX >> (64 - 8 * keys->type->size);
  gp_node *threshold = find_threshold(context, keys, k, flip);
  gp_node *best_keys = gp_empty_like(context, keys->type, extent);
  gp_node *offsets = gp_empty_like(context, &gp_i64, extent);
  gp_node *best = gp_zip_pair(context, best_keys, offsets), *counts = gp_empty(context, &gp_i64, 2);

  gp_compaction work = {.in = gp_zip_pair(context, keys, gp_offsets_of(context, keys)),
                        .parts = 2,
                        .sinks = {best, GP_NODE(context, &ties_kind, .type = best->type,
                                                .children = {best, threshold, k})}};
  for (int tie = 0; tie < 2; tie++) {
    work.predicates[tie] =
        GP_NODE(context, &reaches_kind, .children = {threshold}, .words = {flip}, .constant = tie);
    work.counts[tie] = gp_slice(context, counts, tie, 1);
  }
  gp_run_compaction(context, &work);
  gp_run_sort(context, (gp_sorting){best_keys, best_keys, offsets, offsets, NULL, NULL},
              &(gp_options){.descending = !smallest});
  return offsets;
}

gp_results gp_topk(gp_context *context, gp_node *x, int64_t k, const gp_options *options) {
  gp_node *keys = gp_sort_keys(context, &x, options);
  if (!gp_is_number(keys->type)) {
    gp_fail(context, GP_ARGUMENT, "items of type %s have no order of their own; give by",
            keys->type->name);
    return (gp_results){{0}};
  }
  const gp_node extent = gp_capped_extent(context, x, k);
  const gp_output items = gp_output_like(context, options->out[0], x->type, &extent);
  const gp_output positions = gp_positions_like(context, options->out[1], options, items.result,
                                                x->length - 1 + options->base);
  if (options->out[0])
    gp_check_uses(context,
                  &(gp_uses){.outputs = {items.result, positions.result}, .inputs = {x, keys}});

  gp_node *offsets = best_offsets(context, keys, &extent, options->smallest);
  gp_copy_items(context, gp_gather(context, x, offsets, 0), items.sink);
  gp_node *all_positions = gp_range(context, &gp_i64, (uint64_t)options->base, 1, x->length);
  gp_copy_items(context, gp_gather(context, all_positions, offsets, 0), positions.sink);
  return (gp_results){{items.result, positions.result}};
}
