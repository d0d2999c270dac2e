#include "prim/sort.h"

#include "prim/key_words.h"
#include "prim/offsets.h"

// Anything larger stays put while its offset is sorted, and then moves once.
enum { LARGEST_MERGED_ITEM = 32 };

static const gp_node_kind by_key_at_kind = {
    .name = "ByKeyAt", .header = "operators", .children = {GP_READ_ONLY, GP_READ_ONLY}};

gp_node *gp_sort_keys(gp_context *context, gp_node **x, const gp_options *options) {
  if (options->less && options->by_columns > 1)
    gp_fail(context, GP_ARGUMENT, "less takes whole keys, so by cannot be a list; zip the columns");
  if (options->has_bits && options->by_columns > 1)
    gp_fail(context, GP_ARGUMENT, "bits applies to one integer key, so by cannot be a list");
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
  return options->less ? gp_ordering(context, options, keys->type) : NULL;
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

// Values are only moved, so all of one size share their kernels. NULL if there is no such type.
static const gp_type *word_for(const gp_type *type) {
  static const gp_type *const words[] = {&gp_u8, &gp_u16, &gp_u32, &gp_u64};
  for (int k = 0; k < GP_COUNT_OF(words); k++)
    if (words[k]->size == type->size) return words[k];
  return NULL;
}

// NULL, or a view that is no buffer, is copied anyway.
static bool lies_in_words(const gp_node *view) {
  return !view || !gp_is_buffer(view) ||
         (uintptr_t)gp_address(view) % (uintptr_t)view->type->size == 0;
}

static bool can_move_by_digits(gp_sorting work) {
  return !work.values || (word_for(work.values->type) && lies_in_words(work.values) &&
                          lies_in_words(work.values_sink));
}

static void radix_sort(gp_context *context, gp_sorting work, const gp_options *options) {
  if (work.keys->type == &gp_bool) { // in memory, any byte but 0 is true
    work.keys = gp_read_as(context, work.keys, &gp_u8);
    if (work.keys_sink) work.keys_sink = gp_write_as(context, work.keys_sink, &gp_u8);
  }
  gp_node *keys_home = home_for(context, work.keys, work.keys_sink, work.values);
  gp_node *keys = as_buffer(context, work.keys, keys_home);
  gp_node *values_home = NULL, *values = keys, *values_out = keys_home;
  if (work.values) {
    const gp_type *word = word_for(work.values->type);
    values_home = home_for(context, work.values, work.values_sink, work.keys);
    values = work.by_position ? values_home : as_buffer(context, work.values, values_home);
    values = gp_reinterpret(context, values, word);
    values_out = gp_reinterpret(context, values_home, word);
  }
  const bool keys_stay = gp_address(keys) == gp_address(keys_home),
             values_stay = !work.by_position && gp_address(values) == gp_address(values_out);
  GP_RUN(context, radix_sort, keys, .keys = keys, .keys_out = keys_home, .values = values,
         .values_out = values_out, .has_values = work.values != NULL,
         .low_bit = options->has_bits ? options->bits[0] : 0,
         .high_bit = options->has_bits ? options->bits[1] : 8 * keys->type->size,
         .descending = options->descending, .in_place = keys_stay || values_stay,
         .all_in_place = keys_stay && values_stay, .by_position = work.by_position,
         .origin = work.origin, .drops_keys = !work.keys_sink, .segments = work.segments,
         .segmented = work.segments != NULL);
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

static bool is_large(const gp_node *view) { return view && view->type->size > LARGEST_MERGED_ITEM; }

// Sorts by the last word first, and by each earlier one in the order so far.
static void sort_by_words(gp_context *context, gp_sorting work, gp_key_words words,
                          const gp_options *options) {
  for (int k = words.count - 1; k >= 0; k--) {
    work.keys = words.views[k];
    if (!work.by_position)
      work.keys = work.keys_sink =
          gp_evaluate(context, gp_gather(context, work.keys, work.values, 0));
    radix_sort(context, work, options);
    work.values = work.values_sink;
    work.by_position = false;
  }
}

// A new buffer of the offsets at which the keys stand, in sorted order.
static gp_node *sorted_offsets(gp_context *context, gp_sorting work, const gp_options *options) {
  const gp_type *type = gp_offset_type(work.keys);
  gp_node *order = gp_empty_like(context, type, work.keys);
  gp_node *offsets =
      gp_with_count(context, gp_range(context, type, 0, 1, work.keys->length), work.keys->count);
  const gp_sorting by_offset = {work.keys, NULL, offsets, order, work.less, work.segments, true, 0};
  if (work.less && is_large(work.keys))
    merge_sort(context, offsets,
               GP_NODE(context, &by_key_at_kind, .children = {work.less, work.keys}), work.segments,
               order);
  else if (!work.less && !gp_is_number(work.keys->type))
    sort_by_words(context, by_offset, gp_pack_keys(context, work.keys, options), options);
  else
    gp_run_sort(context, by_offset, options);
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
  if (gp_failed(context)) return;
  if (work.less ? is_large(work.keys) || is_large(work.values)
                : !gp_is_number(work.keys->type) || !can_move_by_digits(work))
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
  if (values) gp_match(context, &x, &values); // `by` may have brought the count
  gp_node *less = comparison_of(context, keys, options);
  const gp_output sorted = gp_output_like(context, options->out[0], x->type, x);
  const gp_output moved =
      values ? gp_output_like(context, options->out[1], values->type, values) : (gp_output){0};
  if (options->out[0])
    gp_check_uses(context, &(gp_uses){.outputs = {sorted.result, moved.result},
                                      .in_place = {x, values, options->by},
                                      .inputs = {less, offsets}});

  gp_node *segments = offsets ? gp_segments(context, x, offsets) : NULL;
  gp_sorting work = {keys, sorted.sink, values, moved.sink, .less = less, .segments = segments};
  if (options->by) {
    work.keys_sink = NULL;
    work.values = values ? gp_zip_pair(context, x, values) : x;
    work.values_sink = values ? gp_zip_pair(context, sorted.sink, moved.sink) : sorted.sink;
  }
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
                           output.result, less, NULL, true, options->base},
              options);
  return (gp_results){{output.result}};
}
