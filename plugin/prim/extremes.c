#include "prim/extremes.h"

#include "prim/groups.h"
#include "prim/reduce.h"
#include "prim/sort.h"
#include "runtime/device.h"

#include <string.h>

// A larger key stays put, and is read through its offset.
enum { LARGEST_MOVED_KEY = 32 };

static const gp_node_kind foremost_kind = {
    .name = "Foremost", .header = "extremes", .children = {GP_READ_ONLY}};
static const gp_node_kind foremost_at_kind = {
    .name = "ForemostAt", .header = "extremes", .children = {GP_READ_ONLY, GP_READ_ONLY}};
static const gp_node_kind from_none_kind = {
    .name = "FromNone", .header = "extremes", .children = {GP_READ_ONLY}};
static const gp_node_kind offset_if_kind = {
    .name = "OffsetIf", .header = "operators", .children = {GP_READ_ONLY}};
static const gp_node_kind write_found_kind = {
    .name = "WriteFound",
    .header = "extremes",
    .children = {GP_READ_ONLY, GP_READ_ONLY, GP_READ_ONLY, GP_WRITTEN, GP_WRITTEN},
    .words = 1};

// The fold gives each group's offset, or a pair that ends in it. One out of range is none.
static gp_results deliver(gp_context *context, gp_node *x, const gp_fold *fold,
                          const gp_options *options) {
  const gp_groups groups = gp_groups_of(context, x, options->offsets);
  const gp_output positions = gp_positions_like(context, options->out[0], options, &groups.extent,
                                                x->length - 1 + options->base);
  if (positions.result->type->kind != GP_SIGNED ||
      (options->type && options->type->kind != GP_SIGNED))
    gp_fail(context, GP_ARGUMENT,
            "the position's type must be signed, such as i64, as nothing found is base - 1");
  const gp_output items = gp_output_like(context, options->out[1], x->type, &groups.extent);
  if (options->out[0])
    gp_check_uses(context, &(gp_uses){.outputs = {positions.result, items.result},
                                      .inputs = {x, fold->in, fold->op, options->offsets}});
  else
    gp_zero(context, context->call->device, gp_address(items.result), gp_bytes(items.result));

  gp_node *offsets = gp_empty_like(context, &gp_i64, &groups.extent), *sink = offsets;
  if (fold->type->kind == GP_PAIR)
    sink = gp_onwrite(context, offsets,
                      gp_member_at(context, &gp_i64, fold->type->fields[1].offset), fold->type);
  gp_fold_groups(context, &groups, fold, sink);
  GP_RUN(context, each, offsets,
         .op =
             GP_NODE(context, &write_found_kind,
                     .children = {offsets, x, gp_length_of(context, x), positions.sink, items.sink},
                     .words = {(uint64_t)options->base}));
  return (gp_results){{positions.result, items.result}};
}

static gp_fold comparing_fold(gp_context *context, gp_node *keys, bool largest,
                              const gp_operator *op) {
  gp_node *less =
      gp_ordering(context, &(gp_options){.less = op, .descending = largest}, keys->type);
  gp_node *offsets = gp_offsets_of(context, keys);
  if (keys->type->size > LARGEST_MOVED_KEY)
    return gp_plain_fold(context, offsets,
                         GP_NODE(context, &foremost_at_kind, .children = {less, keys}));
  gp_node *placed = gp_zip_pair(context, keys, offsets);
  return gp_plain_fold(context, placed,
                       GP_NODE(context, &foremost_kind, .type = placed->type,
                               .children = {gp_by_first(context, less)}));
}

gp_results gp_arg_extremes(gp_context *context, gp_node *x, bool largest,
                           const gp_options *options) {
  gp_node *keys = gp_sort_keys(context, &x, options);
  gp_fold fold = gp_is_number(keys->type) && !options->less
                     ? gp_extreme_fold(context, keys, largest)
                     : comparing_fold(context, keys, largest, options->less);
  unsigned char none[2 * LARGEST_MOVED_KEY];
  memset(none, 0xff, sizeof none);
  fold.op = GP_NODE(context, &from_none_kind, .type = fold.type, .children = {fold.op});
  fold.init = gp_constant(context, fold.type, none, 1);
  fold.has_init = true;
  return deliver(context, x, &fold, options);
}

gp_results gp_find_on_device(gp_context *context, gp_node *x, const gp_operator *predicate,
                             const gp_options *options) {
  gp_node *test = GP_NODE(context, &offset_if_kind, .type = &gp_i64,
                          .children = {gp_predicate(context, predicate, x->type)});
  gp_fold fold =
      gp_plain_fold(context, gp_map(context, x, test),
                    gp_combiner(context, gp_named_operator(GP_MIN), &gp_i64, &gp_i64, false));
  fold.init = gp_constant(context, &gp_i64, &(int64_t){INT64_MAX}, 1);
  fold.has_init = true;
  return deliver(context, x, &fold, options);
}
