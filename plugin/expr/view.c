#include "expr/view.h"

#include "runtime/device.h"

#include <string.h>

static const gp_node_kind range_kind = {
    .name = "Range", .header = "sequences", .words = 2, .flags = GP_READABLE};
static const gp_node_kind float_range_kind = {
    .name = "FloatRange", .header = "sequences", .words = 3, .flags = GP_READABLE};
static const gp_node_kind random_kind = {
    .name = "Random", .header = "sequences", .words = 1, .flags = GP_READABLE};
static const gp_node_kind random_normal_kind = {
    .name = "RandomNormal", .header = "sequences", .words = 1, .flags = GP_READABLE};
static const gp_node_kind linspace_kind = {
    .name = "Linspace", .header = "sequences", .words = 4, .flags = GP_READABLE};
static const gp_node_kind shuffle_kind = {
    .name = "Shuffle", .header = "sequences", .words = 3, .flags = GP_READABLE};
static const gp_node_kind discard_kind = {
    .name = "Discard", .header = "views", .flags = GP_WRITABLE};
static const gp_node_kind map_kind = {.name = "Map",
                                      .header = "views",
                                      .children = {GP_SAME_ITEM, GP_READ_ONLY},
                                      .flags = GP_READABLE};
static const gp_node_kind onwrite_kind = {.name = "OnWrite",
                                          .header = "views",
                                          .children = {GP_SAME_ITEM, GP_READ_ONLY},
                                          .flags = GP_WRITABLE};
static const gp_node_kind reverse_kind = {.name = "Reverse",
                                          .header = "views",
                                          .children = {GP_ANY_ITEM},
                                          .words = 1,
                                          .flags = GP_READABLE | GP_WRITABLE | GP_MOVES_ITEMS};
static const gp_node_kind gather_kind = {.name = "Gather",
                                         .header = "views",
                                         .children = {GP_ANY_ITEM, GP_READ_ONLY, GP_READ_ONLY},
                                         .words = 1,
                                         .flags = GP_READABLE | GP_WRITABLE | GP_MOVES_ITEMS |
                                                  GP_SCATTERS};
static const gp_node_kind zip_kind = {.name = "Zip",
                                      .header = "views",
                                      .children = {GP_SAME_ITEM},
                                      .flags = GP_READABLE | GP_WRITABLE};
static const gp_node_kind column_kind = {.name = "Column",
                                         .header = "views",
                                         .children = {GP_SAME_ITEM},
                                         .flags =
                                             GP_READABLE | GP_WRITABLE | GP_HAS_CONSTANT | GP_PART};

gp_node *gp_empty(gp_context *context, const gp_type *type, int64_t length) {
  gp_memory *memory = gp_allocate(context, context->call->device, length * type->size);
  return GP_NODE(context, &gp_buffer_kind, .type = type, .length = length, .memory = memory);
}

gp_node *gp_empty_if_room(gp_context *context, const gp_type *type, int64_t length) {
  gp_memory *memory = gp_try_allocate(context, context->call->device, length * type->size);
  if (!memory && !gp_failed(context)) return NULL;
  return GP_NODE(context, &gp_buffer_kind, .type = type, .length = length, .memory = memory);
}

gp_node *gp_empty_like(gp_context *context, const gp_type *type, const gp_node *like) {
  return gp_with_count(context, gp_empty(context, type, like->length), like->count);
}

gp_node *gp_mailbox_buffer(gp_context *context, const gp_type *type, int64_t length) {
  if (!gp_device_started(context, context->call->device)) return gp_placeholder();
  return GP_NODE(context, &gp_buffer_kind, .type = type, .length = length,
                 .memory = &context->call->device->mailbox_memory);
}

gp_node *gp_constant(gp_context *context, const gp_type *type, const void *item, int64_t length) {
  return GP_NODE(context, &gp_value_kind, .type = type, .value = item, .length = length);
}

gp_node *gp_range(gp_context *context, const gp_type *type, uint64_t first, uint64_t step,
                  int64_t length) {
  return GP_NODE(context, &range_kind, .type = type, .words = {first, step}, .length = length);
}

gp_node *gp_float_range(gp_context *context, const gp_type *type, double first, double last,
                        double step, int64_t length) {
  gp_parts parts = {.type = type, .length = length};
  memcpy(parts.words, (double[]){first, last, step}, 3 * sizeof(double));
  return gp_node_new(context, &float_range_kind, &parts);
}

gp_node *gp_offsets_of(gp_context *context, const gp_node *view) {
  return gp_with_count(context, gp_range(context, &gp_i64, 0, 1, view->length), view->count);
}

gp_node *gp_random(gp_context *context, const gp_type *type, int64_t length, uint64_t seed) {
  return GP_NODE(context, &random_kind, .type = type, .words = {seed}, .length = length);
}

gp_node *gp_random_normal(gp_context *context, const gp_type *type, int64_t length, uint64_t seed) {
  return GP_NODE(context, &random_normal_kind, .type = type, .words = {seed}, .length = length);
}

gp_node *gp_linspace(gp_context *context, const gp_type *type, double first, double last,
                     int64_t length) {
  const int64_t steps = gp_max(length - 1, 1);
  gp_parts parts = {.type = type, .length = length, .words[3] = (uint64_t)steps};
  memcpy(parts.words, (double[]){first, last, (last - first) / (double)steps}, 3 * sizeof(double));
  return gp_node_new(context, &linspace_kind, &parts);
}

gp_node *gp_shuffle(gp_context *context, const gp_type *type, int64_t length, uint64_t seed,
                    int64_t base) {
  return GP_NODE(context, &shuffle_kind, .type = type,
                 .words = {seed, (uint64_t)length, (uint64_t)base}, .length = length);
}

gp_node *gp_discard(gp_context *context, const gp_type *type, int64_t length) {
  return GP_NODE(context, &discard_kind, .type = type, .length = length);
}

gp_node *gp_map(gp_context *context, gp_node *view, gp_node *op) {
  return GP_NODE(context, &map_kind, .type = op->type, .children = {view, op});
}

gp_node *gp_onwrite(gp_context *context, gp_node *view, gp_node *op, const gp_type *type) {
  return GP_NODE(context, &onwrite_kind, .type = type, .children = {view, op});
}

static gp_node *conversion(gp_context *context, const gp_type *from, const gp_type *to) {
  if (!gp_has_arithmetic(from) || !gp_has_arithmetic(to) || from->field_count != to->field_count)
    gp_fail(context, GP_ARGUMENT, "items of type %s do not convert to %s; use map to say how",
            from->name, to->name);
  return gp_conversion(context, to);
}

gp_node *gp_read_as(gp_context *context, gp_node *view, const gp_type *type) {
  if (gp_same_type(view->type, type)) return view;
  return gp_map(context, view, conversion(context, view->type, type));
}

gp_node *gp_write_as(gp_context *context, gp_node *view, const gp_type *type) {
  if (gp_same_type(view->type, type)) return view;
  return gp_onwrite(context, view, conversion(context, type, view->type), type);
}

gp_node *gp_zip(gp_context *context, const gp_type *type, gp_node *const *columns, int count) {
  gp_node **placed = gp_temporary(context, (size_t)count * sizeof(gp_node *));
  if (!placed) return gp_placeholder();
  int next = 0;
  for (const gp_field *field = type->fields; field < type->fields + type->field_count; field++) {
    for (int64_t element = 0; element < gp_max(field->count, 1) && next < count;
         element++, next++) {
      if (!gp_same_type(columns[next]->type, field->type))
        gp_fail(context, GP_ARGUMENT,
                "the column '%s' has type %s, but that field of %s has type %s; convert it with "
                "map or copy",
                field->name, columns[next]->type->name, type->name, field->type->name);
      placed[next] = GP_NODE(context, &column_kind, .type = type, .children = {columns[next]},
                             .constant = field->offset + element * field->type->size);
    }
  }
  return GP_NODE(context, &zip_kind, .type = type, .many = placed, .child_count = count);
}

gp_node *gp_zip_pair(gp_context *context, gp_node *first, gp_node *second) {
  return gp_zip(context, gp_pair(context, first->type, second->type), (gp_node *[]){first, second},
                2);
}

gp_node *gp_member(gp_context *context, gp_node *view, const gp_type *type, int64_t offset) {
  gp_parts parts = gp_parts_of(view);
  parts.type = type;
  if (view->memory) {
    parts.offset += offset;
    parts.words[0] = (uint64_t)gp_stride(view);
    return gp_node_new(context, &gp_strided_kind, &parts);
  }
  if (view->kind == &discard_kind) return gp_node_new(context, &discard_kind, &parts);
  if (view->kind == &zip_kind) {
    for (int k = 0; k < view->child_count; k++)
      if (view->children[k]->constant == offset)
        return gp_with_count(context, view->children[k]->children[0], view->count);
  }
  // Going beneath a view that only moves items keeps it writable, and reads no other field.
  if (view->kind->flags & GP_MOVES_ITEMS) {
    for (int k = 0; k < view->child_count; k++) parts.children[k] = view->children[k];
    parts.children[0] = gp_member(context, view->children[0], type, offset);
    parts.many = NULL;
    return gp_node_new(context, view->kind, &parts);
  }
  if (!view->readable)
    gp_fail(context, GP_ARGUMENT, "a view made by onwrite takes whole items, so it has no fields");
  return gp_map(context, view, gp_member_at(context, type, offset));
}

gp_node *gp_slice(gp_context *context, gp_node *view, int64_t first, int64_t length) {
  gp_parts parts = gp_parts_of(view);
  parts.length = length;
  parts.count = NULL;
  if (view->kind == &reverse_kind)
    return gp_reverse(context,
                      gp_slice(context, view->children[0], view->length - first - length, length));
  if (view->memory)
    parts.offset += first * gp_stride(view);
  else if (view->kind == &gp_slice_kind)
    parts.words[0] += (uint64_t)first;
  else if (view->kind != &gp_value_kind && view->kind != &discard_kind)
    return GP_NODE(context, &gp_slice_kind, .type = view->type, .children = {view},
                   .words = {(uint64_t)first}, .length = length);
  return gp_node_new(context, view->kind, &parts);
}

gp_node *gp_reinterpret(gp_context *context, gp_node *buffer, const gp_type *type) {
  if (!gp_is_buffer(buffer))
    gp_fail(context, GP_ARGUMENT,
            "this view has no items side by side in memory; copy it to a buffer first");
  else if (gp_bytes(buffer) % type->size)
    gp_fail(context, GP_ARGUMENT,
            "%lld bytes are no whole number of %s, of %lld bytes each; take a slice that is",
            (long long)gp_bytes(buffer), type->name, (long long)type->size);
  else if (buffer->length && (uintptr_t)gp_address(buffer) % (uintptr_t)type->align)
    gp_fail(context, GP_ARGUMENT,
            "the first item is not aligned for %s, to %lld bytes; copy the buffer first",
            type->name, (long long)type->align);
  gp_parts parts = gp_parts_of(buffer);
  parts.type = type;
  parts.length = gp_bytes(buffer) / type->size;
  return gp_node_new(context, &gp_buffer_kind, &parts);
}

gp_node *gp_reverse(gp_context *context, gp_node *view) {
  return GP_NODE(context, &reverse_kind, .type = view->type, .children = {view},
                 .words = {(uint64_t)(view->length - 1)}, .length = view->length);
}

gp_node *gp_gather(gp_context *context, gp_node *view, gp_node *positions, int64_t base) {
  if (!gp_is_integer(positions->type))
    gp_fail(context, GP_ARGUMENT, "positions must be integers, not %s", positions->type->name);
  return GP_NODE(context, &gather_kind, .type = view->type,
                 .children = {view, positions, gp_length_of(context, view)},
                 .words = {(uint64_t)base}, .length = positions->length, .count = positions->count);
}

gp_node *gp_hint(gp_context *context, gp_node *view, gp_cache_policy policy) {
  gp_parts parts = gp_parts_of(view);
  gp_node **children = gp_temporary(context, (size_t)view->child_count * sizeof(gp_node *));
  if (!children) return gp_placeholder();
  for (int k = 0; k < view->child_count; k++)
    children[k] = gp_child_use(view, k) == GP_READ_ONLY
                      ? view->children[k]
                      : gp_hint(context, view->children[k], policy);
  parts.many = children;
  if (view->memory) parts.constant = policy;
  return gp_node_new(context, view->kind, &parts);
}

gp_node *gp_with_count(gp_context *context, gp_node *view, gp_node *count) {
  if (view->count == count) return view;
  gp_parts parts = gp_parts_of(view);
  parts.count = NULL;
  gp_node *counted = gp_node_new(context, view->kind, &parts);
  if (gp_failed(context)) return counted;
  gp_release(context, counted->count);
  counted->count = gp_retain(count);
  counted->has_formulas |= count && count->formula;
  if (count && !counted->device) counted->device = count->device;
  return counted;
}

void gp_check_count(gp_context *context, const gp_node *count) {
  if (!count->memory || count->count || count->length != 1 || !gp_is_integer(count->type))
    gp_fail(context, GP_ARGUMENT, "a count must be a one-item integer buffer, not a %s of %lld %s",
            count->memory && !count->count ? "buffer" : "view", (long long)count->length,
            count->type->name);
}

void gp_check_view_limits(gp_context *context, const gp_node *view) {
  if (view->depth > GP_MAX_VIEW_DEPTH)
    gp_fail(context, GP_ARGUMENT,
            "views nest past the limit on view depth, %d; copy one to a buffer", GP_MAX_VIEW_DEPTH);
  if (view->views > GP_MAX_VIEW_NODES)
    gp_fail(context, GP_ARGUMENT,
            "the view expands to %d nodes, past the limit of 4,096; copy a part to a buffer",
            view->views);
}
