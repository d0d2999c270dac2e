#include "prim/topk.h"

#include "common/abi.h"
#include "os/machine.h"
#include "prim/counts.h"
#include "prim/sort.h"

#include <math.h>

// Room for the keys that the threshold admits, but for once in some hundred tries. The number of
// samples that reach it is that of samples_wanted in kernels/common/threshold.hpp.
static int64_t shortlist_capacity(int64_t length, int64_t k) {
  const double each = (double)gp_max(length, 1) / GP_SHORTLIST_SAMPLES, expected = (double)k / each;
  const double samples = expected + 3.2 * sqrt(expected) + 2;
  return (int64_t)fmin((samples + 3 * sqrt(samples) + 2) * each + 16, (double)length);
}

// The best keys and some of the next best, with their offsets as values. Structs have no
// threshold, so all of them are listed.
static gp_sorting shortlist(gp_context *context, gp_node *keys, const gp_node *wanted,
                            bool smallest) {
  if (!gp_is_number(keys->type))
    return (gp_sorting){.keys = keys, .values = gp_offsets_of(context, keys), .by_position = true};
  const gp_node listed = {.length = shortlist_capacity(keys->length, wanted->length),
                          .count = gp_empty(context, &gp_i64, 1)};
  gp_node *best = gp_empty_like(context, keys->type, &listed);
  gp_node *offsets = gp_empty_like(context, gp_offset_type(keys), &listed);
  GP_RUN(context, shortlist, keys, .keys = keys, .wanted = gp_length_of(context, wanted),
         .keys_out = best, .offsets = offsets, .count = gp_counter(context, listed.count),
         .flip = smallest ? 0 : (int64_t)(UINT64_MAX >> (64 - 8 * keys->type->size)),
         .capacity = listed.length, .seed = gp_nanoseconds());
  return (gp_sorting){.keys = best, .values = offsets};
}

// A new buffer of the offsets of the best keys, best first.
static gp_node *best_offsets(gp_context *context, gp_node *keys, const gp_node *wanted,
                             bool smallest) {
  gp_sorting work = shortlist(context, keys, wanted, smallest);
  work.values_sink = gp_empty_like(context, work.values->type, work.keys);
  gp_run_sort(context, work, &(gp_options){.descending = !smallest});
  return gp_with_count(context, gp_slice(context, work.values_sink, 0, wanted->length),
                       wanted->count);
}

void gp_write_chosen(gp_context *context, gp_node *x, gp_node *offsets, int64_t base,
                     gp_node *items, gp_node *positions) {
  gp_node *all_positions = gp_range(context, positions->type, (uint64_t)base, 1, x->length);
  gp_copy_items(context,
                gp_zip_pair(context, gp_gather(context, x, offsets, 0),
                            gp_gather(context, all_positions, offsets, 0)),
                gp_zip_pair(context, items, positions));
}

gp_results gp_topk(gp_context *context, gp_node *x, int64_t k, const gp_options *options) {
  gp_node *keys = gp_sort_keys(context, &x, options);
  const gp_node extent = gp_capped_extent(context, x, k);
  const gp_output items = gp_output_like(context, options->out[0], x->type, &extent);
  const gp_output positions = gp_positions_like(context, options->out[1], options, items.result,
                                                x->length - 1 + options->base);
  if (options->out[0])
    gp_check_uses(context,
                  &(gp_uses){.outputs = {items.result, positions.result}, .inputs = {x, keys}});

  gp_write_chosen(context, x, best_offsets(context, keys, &extent, options->smallest),
                  options->base, items.sink, positions.sink);
  return (gp_results){{items.result, positions.result}};
}
