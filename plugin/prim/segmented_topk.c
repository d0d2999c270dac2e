#include "prim/segmented_topk.h"

#include "prim/counts.h"
#include "prim/expand.h"
#include "prim/filling.h"
#include "prim/offsets.h"
#include "prim/reduce.h"
#include "prim/scan.h"
#include "prim/sort.h"
#include "prim/topk.h"

static const gp_node_kind sizes_kind = {.name = "SegmentSizes",
                                        .header = "statistics",
                                        .children = {GP_READ_ONLY},
                                        .words = 1,
                                        .flags = GP_READABLE};

typedef struct best_items {
  gp_node *x;
  gp_node *order; // the offsets of the items, with each segment's best first
  gp_expansion kept;
  int64_t base;
} best_items;

static void write_best(gp_context *context, const void *closure, gp_node *const *sinks,
                       gp_node *const *counts) {
  const best_items *work = closure;
  gp_node *places = gp_empty(context, &gp_i64, sinks[0]->length);
  gp_write_expansion(context, &work->kept, NULL, places, gp_empty(context, &gp_i64, 1));
  gp_node *offsets = gp_gather(context, work->order, gp_with_count(context, places, counts[0]), 0);
  gp_write_chosen(context, work->x, offsets, work->base, sinks[0], sinks[1]);
}

gp_results gp_segmented_topk(gp_context *context, gp_node *x, int64_t k,
                             const gp_options *options) {
  gp_node *keys = gp_sort_keys(context, &x, options), *offsets = options->offsets;
  const gp_type *position =
      gp_position_type(context, options->out[1], options, x->length - 1 + options->base);
  const int64_t segments = gp_max(offsets->length - 1, 1);
  const int64_t bound = k > x->length / segments ? x->length : k * segments;
  // The results' offsets get a count of their own, as the call may overwrite that of those given.
  const gp_node extent = gp_capped_extent(context, offsets, offsets->length);
  const gp_output starts = gp_positions_like(context, options->out[2], options, &extent, bound);
  gp_check_uses(context, &(gp_uses){.outputs = {options->out[0], options->out[1], options->out[2],
                                                options->count[0], options->needed[0]},
                                    .inputs = {x, keys, offsets}});

  best_items work = {.x = x, .order = gp_empty_like(context, &gp_i64, x), .base = options->base};
  gp_segmented_sort(context, keys, offsets,
                    &(gp_options){.values = gp_offsets_of(context, x),
                                  .descending = !options->smallest,
                                  .out = {gp_discard(context, keys->type, x->length), work.order}});
  gp_node *sizes =
      GP_NODE(context, &sizes_kind, .type = &gp_i64, .children = {gp_segments(context, x, offsets)},
              .words = {(uint64_t)k}, .length = extent.length, .count = extent.count);
  sizes = gp_evaluate(context, sizes);
  work.kept = (gp_expansion){sizes, gp_read_as(context, offsets, &gp_i64), 0};
  const gp_fold total = gp_fold_of(context, sizes, gp_named_operator(GP_SUM), &(gp_options){0},
                                   NULL, GP_REDUCE_WIDTH, true);

  // Where nothing may wait, the results get a count of their own, as those of a counted topk do.
  gp_options filled = *options;
  if (!filled.count[0] && (x->count || offsets->count || context->recording))
    filled.count[0] = gp_empty(context, &gp_i64, 1);
  gp_results results = gp_fill(context,
                               &(gp_filling){.bound = bound,
                                             .results = 2,
                                             .types = {x->type, position},
                                             .total = gp_reduce_on_device(context, &total),
                                             .write = write_best,
                                             .work = &work},
                               &filled);
  gp_scan(context, sizes, gp_named_operator(GP_SUM),
          &(gp_options){.out = {starts.sink}, .exclusive = true});
  results.views[2] = starts.result;
  return results;
}
