#include "prim/call.h"

#include "expr/grid.h"
#include "runtime/device.h"

// A larger item fills a sector of memory by itself, so transposing gains nothing from tiles.
enum { LARGEST_TILED_ITEM = 24 };

static const gp_node_kind equals_kind = {.name = "Equals", .header = "operators"};
static const gp_node_kind precedes_kind = {.name = "Precedes", .header = "operators"};
static const gp_node_kind by_field_kind = {.name = "PrecedesByField", .header = "operators"};
static const gp_node_kind precedes_exactly_kind = {.name = "PrecedesExactly",
                                                   .header = "double_double"};
static const gp_node_kind reversed_kind = {
    .name = "Reversed", .header = "operators", .children = {GP_READ_ONLY}};
static const gp_node_kind by_first_kind = {
    .name = "ByFirst", .header = "operators", .children = {GP_READ_ONLY}};

void gp_check_out_length(gp_context *context, const gp_node *out, const gp_node *like) {
  if (like->count ? out->length < like->length : out->length != like->length)
    gp_fail(context, GP_ARGUMENT,
            "out has %lld items, but the result has %s%lld; give one of that length, or a slice",
            (long long)out->length, like->count ? "up to " : "", (long long)like->length);
}

gp_output gp_output_like(gp_context *context, gp_node *out, const gp_type *type,
                         const gp_node *like) {
  if (!out) {
    gp_node *fresh = gp_empty_like(context, type, like);
    return (gp_output){fresh, fresh};
  }
  gp_check_out_length(context, out, like);
  if (out->count && !like->count)
    gp_fail(context, GP_ARGUMENT,
            "out has a count, but the result has none; give out without first()");
  if (out->length > like->length)
    out = gp_with_count(context, gp_slice(context, out, 0, like->length), out->count);
  if (!out->count) out = gp_with_count(context, out, like->count);
  gp_shared_count(context, out, like);
  return (gp_output){out, gp_write_as(context, out, type)};
}

gp_output gp_output_of(gp_context *context, gp_node *out, const gp_type *type, int64_t length) {
  return gp_output_like(context, out, type, &(gp_node){.length = length});
}

const gp_type *gp_position_type(gp_context *context, const gp_node *out, const gp_options *options,
                                int64_t largest) {
  const gp_type *type = options->type ? options->type : out ? out->type : &gp_i64;
  const gp_type *const stages[] = {type, out ? out->type : type};
  for (int k = 0; k < 2; k++)
    if (!gp_is_integer(stages[k]) || !gp_holds(stages[k], gp_max(largest, 0)))
      gp_fail(context, GP_ARGUMENT, "%s cannot hold positions up to %lld; use a wider integer type",
              stages[k]->name, (long long)largest);
  return type;
}

gp_output gp_positions_like(gp_context *context, gp_node *out, const gp_options *options,
                            const gp_node *like, int64_t largest) {
  gp_output output =
      gp_output_like(context, out, gp_position_type(context, out, options, largest), like);
  output.sink = gp_write_as(context, output.sink, &gp_i64);
  return output;
}

void gp_check_same_type(gp_context *context, const gp_node *a, const gp_node *b) {
  if (!gp_same_type(a->type, b->type))
    gp_fail(context, GP_ARGUMENT,
            "the types %s and %s must be the same; convert one with map or copy", a->type->name,
            b->type->name);
}

void gp_match(gp_context *context, gp_node **a, gp_node **b) {
  gp_node *count = gp_shared_count(context, *a, *b);
  *a = gp_with_count(context, *a, count);
  *b = gp_with_count(context, *b, count);
}

gp_node *gp_counted_by(gp_context *context, gp_node *view, const gp_node *out) {
  return out && !view->count ? gp_with_count(context, view, out->count) : view;
}

int64_t gp_checked_count(gp_context *context, const gp_type *type, const void *item,
                         int64_t bound) {
  const int64_t count = gp_load_integer(type, item);
  if (count < 0 || count > bound)
    gp_fail(context, GP_ARGUMENT,
            "count %lld is out of range: it must be from 0 to the bound, %lld", (long long)count,
            (long long)bound);
  return gp_failed(context) ? 0 : count;
}

gp_node *gp_settle(gp_context *context, gp_node *view) {
  const gp_node *count = view->count;
  if (!count) return view;
  uint64_t item = 0;
  gp_use_node(context, count, false);
  gp_transfer(context, count->device, GP_DOWNLOAD, &item, gp_address(count), count->type->size);
  gp_wait(context, count->device, 0);
  const int64_t length = gp_checked_count(context, count->type, &item, view->length);
  return gp_failed(context) ? gp_placeholder()
                            : gp_slice(context, gp_with_count(context, view, NULL), 0, length);
}

void gp_copy_items(gp_context *context, gp_node *from, gp_node *to) {
  const gp_node *over = from->count ? from : to;
  if (gp_is_buffer(from) && gp_is_buffer(to) && !over->count) {
    gp_use_node(context, from, false);
    gp_use_node(context, to, true);
    gp_transfer(context, context->call->device, GP_WITHIN, gp_address(to), gp_address(from),
                gp_bytes(from));
  } else if (gp_is_transpose(from) && from->type->size <= LARGEST_TILED_ITEM && !over->count) {
    GP_RUN(context, transpose, over, .in = from, .out = to);
  } else {
    GP_RUN(context, copy, over, .in = from, .out = to);
  }
}

gp_node *gp_evaluate(gp_context *context, gp_node *view) {
  gp_node *buffer = gp_empty_like(context, view->type, view);
  gp_copy_items(context, view, buffer);
  return buffer;
}

void gp_for_each(gp_context *context, int64_t length, gp_node *op) {
  GP_RUN(context, each, &(gp_node){.length = length}, .op = op);
}

gp_node *gp_equality(gp_context *context, const gp_options *options, const gp_type *type) {
  return options->equal ? gp_comparison(context, options->equal, type)
                        : GP_NODE(context, &equals_kind, .type = &gp_bool);
}

gp_node *gp_ordering(gp_context *context, const gp_options *options, const gp_type *type) {
  gp_node *less = options->less
                      ? gp_comparison(context, options->less, type)
                      : GP_NODE(context, gp_is_number(type) ? &precedes_kind : &by_field_kind);
  return gp_directed(context, less, options);
}

gp_node *gp_exact_ordering(gp_context *context, const gp_options *options) {
  return gp_directed(context, GP_NODE(context, &precedes_exactly_kind, .type = &gp_bool), options);
}

gp_node *gp_directed(gp_context *context, gp_node *less, const gp_options *options) {
  return options->descending ? GP_NODE(context, &reversed_kind, .children = {less}) : less;
}

gp_node *gp_by_first(gp_context *context, gp_node *comparison) {
  return GP_NODE(context, &by_first_kind, .children = {comparison});
}
