#include "prim/sort.h"

#include "prim/offsets.h"

// Anything larger stays put while its offset is sorted, and then moves once.
enum { LARGEST_MOVED_ITEM = 32 };

static const gp_node_kind by_bits_kind = {.name = "ByBits", .header = "operators", .words = 1};
static const gp_node_kind by_key_at_kind = {
    .name = "ByKeyAt", .header = "operators", .children = {GP_READ_ONLY, GP_READ_ONLY}};

gp_node *gp_sort_keys(gp_context *context, gp_node **x, const gp_options *options) {
  gp_node *keys = options->by;
  if (keys) gp_match(context, x, &keys);
  return keys ? keys : *x;
}

// The option `less` as a node, or NULL. Fails if the options do not suit the keys.
static gp_node *comparison_of(gp_context *context, const gp_node *keys, const gp_options *options) {
  if (options->has_bits) {
    const int64_t low = options->bits[0], high = options->bits[1], width = 8 * keys->type->size;
    if (options->less || !gp_is_integer(keys->type))
      gp_fail(context, GP_ARGUMENT, "bits applies to integer keys, without less; these are %s",
              keys->type->name);
    if (low < 0 || high < low || high > width)
      gp_fail(context, GP_ARGUMENT, "bits = { %lld, %lld } must have 0 <= lo <= hi <= %lld",
              (long long)low, (long long)high, (long long)width);
  }
  if (!options->less && !gp_is_number(keys->type))
    gp_fail(context, GP_ARGUMENT, "items of type %s have no order of their own; give by or less",
            keys->type->name);
  return options->less ? gp_ordering(context, options, keys->type) : NULL;
}

// The order of a radix sort, as a comparison.
static gp_node *radix_order(gp_context *context, const gp_node *keys, const gp_options *options) {
  if (!options->has_bits || gp_failed(context)) return gp_ordering(context, options, keys->type);
  const int64_t bits = options->bits[1] - options->bits[0];
  const uint64_t mask = bits ? UINT64_MAX >> (64 - bits) << options->bits[0] : 0;
  return gp_directed(context, GP_NODE(context, &by_bits_kind, .type = &gp_bool, .words = {mask}),
                     options);
}

// The algorithms sort into a buffer: the sink, if it is one and holds no other input.
static gp_node *home_for(gp_context *context, const gp_node *in, gp_node *sink,
                         const gp_node *other) {
  const bool serves = sink && gp_is_buffer(sink) && !(other && gp_overlaps(context, sink, other));
  return serves ? sink : gp_empty_like(context, in->type, in);
}

static void deliver(gp_context *context, gp_node *home, gp_node *sink) {
  if (sink && sink != home) gp_copy_items(context, home, sink);
}

// Every pass reads buffers, so a view is evaluated once, into the result's home.
static gp_node *as_buffer(gp_context *context, gp_node *in, gp_node *home) {
  if (gp_is_buffer(in)) return in;
  gp_copy_items(context, in, home);
  return home;
}

static void radix_sort(gp_context *context, gp_sorting work, const gp_options *options) {
  gp_node *keys_home = home_for(context, work.keys, work.keys_sink, work.values);
  gp_node *values_home =
      work.values ? home_for(context, work.values, work.values_sink, work.keys) : keys_home;
  gp_node *keys = as_buffer(context, work.keys, keys_home);
  gp_node *values = work.values ? as_buffer(context, work.values, values_home) : keys;
  const bool keys_stay = gp_address(keys) == gp_address(keys_home),
             values_stay = gp_address(values) == gp_address(values_home);
  GP_RUN(context, radix_sort, keys, .keys = keys, .keys_out = keys_home, .values = values,
         .values_out = values_home, .has_values = work.values != NULL,
         .low_bit = options->has_bits ? options->bits[0] : 0,
         .high_bit = options->has_bits ? options->bits[1] : 8 * keys->type->size,
         .descending = options->descending, .in_place = keys_stay || values_stay,
         .all_in_place = keys_stay && values_stay);
  deliver(context, keys_home, work.keys_sink);
  deliver(context, values_home, work.values_sink);
}

static void merge_sort(gp_context *context, gp_node *in, gp_node *less, gp_node *segments,
                       gp_node *sink) {
  gp_node *home = home_for(context, in, sink, NULL);
  GP_RUN(context, merge_sort, in, .in = in, .out = home, .less = less, .segments = segments,
         .segmented = segments != NULL);
  deliver(context, home, sink);
}

static gp_node *or_discard(gp_context *context, gp_node *sink, const gp_node *like) {
  return sink ? sink : gp_discard(context, like->type, like->length);
}

static bool is_large(const gp_node *view) { return view && view->type->size > LARGEST_MOVED_ITEM; }

// A new buffer of the offsets at which the keys stand, in sorted order.
static gp_node *sorted_offsets(gp_context *context, gp_sorting work, const gp_options *options) {
  gp_node *order = gp_empty_like(context, &gp_i64, work.keys);
  gp_node *offsets = gp_offsets_of(context, work.keys);
  if (is_large(work.keys))
    merge_sort(context, offsets,
               GP_NODE(context, &by_key_at_kind, .children = {work.less, work.keys}), work.segments,
               order);
  else
    gp_run_sort(context, (gp_sorting){work.keys, NULL, offsets, order, work.less, work.segments},
                options);
  return order;
}

// Writes `views[k]`, taken in `order`, to each `sinks[k]` that is not NULL. They may overlap.
static void permute(gp_context *context, gp_node *order, gp_node *const views[2],
                    gp_node *const sinks[2]) {
  gp_node *moved[2] = {0};
  for (int k = 0; k < 2; k++) {
    if (!sinks[k]) continue;
    moved[k] = gp_gather(context, views[k], order, 0);
    for (int sink = 0; sink < 2; sink++)
      if (sinks[sink] && gp_overlaps(context, sinks[sink], moved[k]))
        moved[k] = gp_evaluate(context, moved[k]);
  }
  for (int k = 0; k < 2; k++) deliver(context, moved[k], sinks[k]);
}

void gp_run_sort(gp_context *context, gp_sorting work, const gp_options *options) {
  if (is_large(work.keys) || is_large(work.values))
    permute(context, sorted_offsets(context, work, options), (gp_node *[]){work.keys, work.values},
            (gp_node *[]){work.keys_sink, work.values_sink});
  else if (!work.less)
    radix_sort(context, work, options);
  else if (!work.values)
    merge_sort(context, work.keys, work.less, work.segments, work.keys_sink);
  else
    merge_sort(
        context, gp_zip_pair(context, work.keys, work.values), gp_by_first(context, work.less),
        work.segments,
        gp_zip_pair(context, or_discard(context, work.keys_sink, work.keys), work.values_sink));
}

// `values` and `offsets` may be NULL.
static gp_results sort(gp_context *context, gp_node *x, gp_node *values, gp_node *offsets,
                       const gp_options *options) {
  x = gp_counted_by(context, x, options->out[0]);
  if (values) gp_match(context, &x, &values);
  gp_node *keys = gp_sort_keys(context, &x, options);
  if (values) gp_match(context, &x, &values);
  gp_node *less = comparison_of(context, keys, options);
  if (offsets && !less) less = radix_order(context, keys, options);
  const gp_output sorted = gp_output_like(context, options->out[0], x->type, x);
  const gp_output moved =
      values ? gp_output_like(context, options->out[1], values->type, values) : (gp_output){0};
  if (options->out[0])
    gp_check_uses(context, &(gp_uses){.outputs = {sorted.result, moved.result},
                                      .in_place = {x, values, options->by},
                                      .inputs = {less, offsets}});

  gp_node *segments = offsets ? gp_segments(context, x, offsets) : NULL;
  gp_sorting work = {keys, sorted.sink, values, moved.sink, less, segments};
  if (options->by)
    work = (gp_sorting){keys,
                        NULL,
                        values ? gp_zip_pair(context, x, values) : x,
                        values ? gp_zip_pair(context, sorted.sink, moved.sink) : sorted.sink,
                        less,
                        segments};
  gp_run_sort(context, work, options);
  return (gp_results){{sorted.result, moved.result}};
}

gp_results gp_sort(gp_context *context, gp_node *x, gp_node *values, const gp_options *options) {
  return sort(context, x, values, NULL, options);
}

gp_results gp_segmented_sort(gp_context *context, gp_node *x, gp_node *offsets,
                             const gp_options *options) {
  return sort(context, x, options->values, offsets, options);
}

gp_results gp_argsort(gp_context *context, gp_node *x, const gp_options *options) {
  x = gp_counted_by(context, x, options->out[0]);
  gp_node *keys = gp_sort_keys(context, &x, options), *less = comparison_of(context, keys, options);
  const gp_output output =
      gp_positions_like(context, options->out[0], options, keys, keys->length - 1 + options->base);
  if (options->out[0])
    gp_check_uses(context,
                  &(gp_uses){.outputs = {output.result}, .in_place = {keys}, .inputs = {less}});
  gp_node *positions =
      gp_range(context, output.result->type, (uint64_t)options->base, 1, keys->length);
  gp_run_sort(context,
              (gp_sorting){keys, NULL, gp_with_count(context, positions, keys->count),
                           output.result, less, NULL},
              options);
  return (gp_results){{output.result}};
}
