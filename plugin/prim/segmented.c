#include "prim/segmented.h"

#include "core/device.h"
#include "prim/reduce.h"
#include "prim/scan.h"
#include "prim/sort.h"

static const gp_form checked_offsets_form = {"CheckedOffsets", "segments", "rr", 0, GP_READABLE};
static const gp_form join_form = {"Join", "segments", "", 0, 0};
static const gp_form segments_form = {"Segments", "segments", "rr", 1, 0};
static const gp_form note_long_form = {"NoteLongSegment", "segments", "rrw", 0, 0};
static const gp_form mark_head_form = {"MarkHead", "segments", "rw", 0, 0};
static const gp_form marked_heads_form = {"MarkedHeads", "segments", "rr", 0, GP_READABLE};
static const gp_form within_form = {"WithinSegments", "segments", "arr", 0, GP_WRITABLE};
static const gp_form segment_number_form = {"SegmentNumber", "segments", "r", 0, 0};
static const gp_form moved_within_form = {"MovedWithinSegments", "segments", "r", 0, 0};

typedef struct segments {
  gp_node *node;
  gp_node *extent; // a one-item buffer: which items they cover, or none if the offsets are bad
  int64_t count;
} segments;

static gp_node *settle_offsets(gp_context *context, gp_node *offsets) {
  offsets = gp_settle(context, offsets);
  if (!gp_is_integer(offsets->type))
    gp_fail(context, GP_ARGUMENT, "offsets must be integers, not %s", offsets->type->name);
  if (offsets->length == 0)
    gp_fail(context, GP_ARGUMENT,
            "offsets are empty; even with no segments they hold the end, as in { 0 }");
  return offsets;
}

// Queues the check, after which no kernel trusts an offset that failed it.
static segments check_segments(gp_context *context, const gp_node *x, gp_node *offsets) {
  const gp_type *extent_type = gp_pair(context, &gp_i64, &gp_i64);
  gp_node *checked =
      GP_NODE(context, &checked_offsets_form, .type = extent_type,
              .children = {offsets, gp_length_of(context, x)}, .length = offsets->length);
  const gp_fold fold =
      gp_plain_fold(context, checked, GP_NODE(context, &join_form, .type = extent_type));
  gp_node *extent = gp_reduce_on_device(context, &fold);
  const int64_t count = gp_max(offsets->length - 1, 0);
  return (segments){
      GP_NODE(context, &segments_form, .children = {offsets, extent}, .words = {(uint64_t)count}),
      extent, count};
}

gp_results gp_segmented_reduce(gp_context *context, gp_node *x, gp_node *offsets,
                               const gp_operator *op, const gp_options *options) {
  offsets = settle_offsets(context, offsets);
  gp_node *out = options->out[0];
  const gp_fold fold = gp_fold_of(context, x, op, options, out, GP_REDUCE_WIDTH, true);
  const gp_output output = gp_output_of(context, out, fold.type, offsets->length - 1);
  if (out) gp_check_uses(context, &(gp_uses){{output.result}, {0}, {x, offsets, fold.op}});
  GP_RUN(context, GP_SEGMENTED_REDUCE, x,
         .slots = {GP_FOLD_SLOTS(fold),
                   gp_give("segments", check_segments(context, x, offsets).node),
                   gp_give("out", gp_fold_sink(context, &fold, output.sink))});
  return (gp_results){{output.result}};
}

gp_results gp_segmented_scan(gp_context *context, gp_node *x, gp_node *offsets,
                             const gp_operator *op, const gp_options *options) {
  offsets = settle_offsets(context, offsets);
  const gp_fold fold = gp_scan_fold(context, x, op, options);
  const gp_output output = gp_output_like(context, options->out[0], fold.type, fold.in);
  if (options->out[0])
    gp_check_uses(context, &(gp_uses){{output.result}, {fold.in}, {offsets, fold.op}});

  const segments cut = check_segments(context, fold.in, offsets);
  gp_node *marks = gp_empty(context, &gp_u32, gp_divide_up(x->length, 32));
  gp_zero(context, context->call->device, gp_address(marks), gp_bytes(marks));
  gp_for_each(context, cut.count, GP_NODE(context, &mark_head_form, .children = {cut.node, marks}));

  gp_node *heads = GP_NODE(context, &marked_heads_form, .children = {marks, cut.extent});
  gp_node *sink = GP_NODE(context, &within_form, .type = fold.type,
                          .children = {output.sink, gp_read_as(context, x, fold.type), cut.extent});
  gp_run_scan(context, &fold, heads, options->exclusive, sink);
  return (gp_results){{output.result}};
}

// `views` are the items and, if there are any, their values.
typedef struct segmented_sorting {
  segments cut;
  gp_node *keys, *less, *views[2], *sinks[2];
} segmented_sorting;

// Sorts on chip, unless the device finds a long segment. Gives a count of the items that are left
// to sort: all or none.
static gp_node *sort_if_short(gp_context *context, const segmented_sorting *work,
                              const gp_options *options) {
  enum { LARGEST_ITEM = 16 };
  gp_node *in = work->views[0], *out = work->sinks[0];
  gp_node *less = work->less ? work->less : gp_ordering(context, options, work->keys->type);
  if (work->views[1]) {
    in = gp_zip_pair(context, in, work->views[1]);
    out = gp_zip_pair(context, out, work->sinks[1]);
  }
  if (options->by) {
    in = gp_zip_pair(context, work->keys, in);
    out = gp_zip_pair(context, gp_discard(context, work->keys->type, in->length), out);
  }
  if (options->by || work->views[1]) less = gp_by_first(context, less);
  if (options->has_bits || in->type->size > LARGEST_ITEM) return in->count;

  gp_node *long_count = gp_empty(context, &gp_i64, 1);
  gp_zero(context, context->call->device, gp_address(long_count), gp_bytes(long_count));
  gp_for_each(context, work->cut.count,
              GP_NODE(context, &note_long_form,
                      .children = {work->cut.node, gp_length_of(context, in), long_count}));
  GP_RUN(context, GP_SORT_SHORT_SEGMENTS, in,
         .slots = {gp_give("in", in), gp_give("out", out), gp_give("less", less),
                   gp_give("segments", work->cut.node), gp_give("long_count", long_count)});
  return long_count;
}

// Sorts all the keys, and then their segments' numbers, stably. No length of segment is slow.
static void sort_all(gp_context *context, const segmented_sorting *work, gp_node *count,
                     const gp_options *options) {
  gp_node *keys = gp_with_count(context, work->keys, count);
  gp_node *order = gp_sorted_offsets(context, keys, work->less, options);
  const gp_type *number_type = gp_holds(&gp_u32, work->cut.count + 1) ? &gp_u32 : &gp_u64;
  gp_node *number_of =
      GP_NODE(context, &segment_number_form, .type = number_type, .children = {work->cut.node});
  gp_node *numbers = gp_evaluate(context, gp_map(context, gp_offsets_of(context, keys), number_of));
  // Gathered apart, so that the order can be sorted in place.
  gp_node *moved = gp_evaluate(context, gp_gather(context, numbers, order, 0));
  const int bits = 64 - __builtin_clzll((uint64_t)work->cut.count + 1);
  gp_run_sort(context, (gp_sorting){moved, moved, order, order, NULL},
              &(gp_options){.has_bits = true, .bits = {0, bits}});

  order =
      gp_map(context, order,
             GP_NODE(context, &moved_within_form, .type = &gp_i64, .children = {work->cut.extent}));
  gp_permute(context, order, work->views, work->sinks);
}

gp_results gp_segmented_sort(gp_context *context, gp_node *x, gp_node *offsets,
                             const gp_options *options) {
  offsets = settle_offsets(context, offsets);
  gp_node *values = options->values;
  x = gp_counted_by(context, x, options->out[0]);
  if (values) gp_match(context, &x, &values);
  gp_node *keys = gp_sort_keys(context, &x, options),
          *less = gp_sort_comparison(context, keys, options);
  const gp_output sorted = gp_output_like(context, options->out[0], x->type, x);
  const gp_output moved =
      values ? gp_output_like(context, options->out[1], values->type, x) : (gp_output){0};
  if (options->out[0])
    gp_check_uses(
        context,
        &(gp_uses){{sorted.result, moved.result}, {x, values, options->by}, {less, offsets}});

  const segmented_sorting work = {
      check_segments(context, x, offsets), keys, less, {x, values}, {sorted.sink, moved.sink}};
  gp_node *left = sort_if_short(context, &work, options);
  // The long way's kernels are part of a precompilation at any length.
  if (left == x->count || x->length > GP_SHORT_SEGMENT || context->precompilation)
    sort_all(context, &work, left, options);
  return (gp_results){{sorted.result, moved.result}};
}
