#include "prim/concat.h"

#include "prim/counts.h"

static const gp_node_kind concat_kind = {.name = "Concat",
                                         .header = "concat",
                                         .children = {GP_ANY_ITEM, GP_ANY_ITEM, GP_READ_ONLY},
                                         .words = 1,
                                         .flags = GP_READABLE | GP_READS_AROUND};
static const gp_node_kind joint_length_kind = {
    .name = "JointLength", .header = "concat", .children = {GP_READ_ONLY, GP_READ_ONLY}};

typedef struct joined {
  gp_node *view, *length;
} joined;

// Halving keeps the tree shallow.
static joined join(gp_context *context, gp_node *const *parts, int count, const gp_type *type) {
  if (count == 1) {
    gp_node *formula = parts[0]->count ? parts[0]->count->formula : NULL;
    return (joined){gp_read_as(context, parts[0], type),
                    formula ? formula : gp_length_of(context, parts[0])};
  }
  const joined first = join(context, parts, count / 2, type);
  const joined second = join(context, parts + count / 2, count - count / 2, type);
  if (first.view->length + second.view->length > GP_MAX_LENGTH)
    gp_fail(context, GP_ARGUMENT, "the parts have too many items; the limit on length is 2^48");
  return (joined){GP_NODE(context, &concat_kind, .type = type,
                          .children = {first.view, second.view, first.length},
                          .words = {(uint64_t)second.view->length},
                          .length = first.view->length + second.view->length),
                  GP_NODE(context, &joint_length_kind, .children = {first.length, second.length})};
}

gp_node *gp_concat(gp_context *context, gp_node *const *parts, int count) {
  const gp_type *type = parts[0]->type;
  bool is_counted = false;
  for (int k = 0; k < count; k++) {
    type = gp_check_common_type(context, type, parts[k]->type);
    is_counted |= parts[k]->count != NULL;
  }
  const joined all = join(context, parts, count, type);
  if (!is_counted || count == 1) return all.view;
  gp_node *total = gp_empty(context, &gp_i64, 1);
  if (gp_failed(context)) return gp_placeholder();
  total->formula = gp_retain(all.length);
  return gp_with_count(context, all.view, total);
}

// A count that a view shares with the one above it has been worked out.
static void refresh(gp_context *context, const gp_node *node, const gp_node *done) {
  if (!node->has_formulas) return;
  gp_node *count = node->count;
  if (count && count->formula && count != done) {
    gp_device *own = context->call->device;
    context->call->device = count->device;
    gp_copy_items(context, gp_length_as_view(context, count->formula), count);
    context->call->device = own;
    done = count;
  }
  for (int k = 0; k < node->child_count; k++) refresh(context, node->children[k], done);
}

void gp_refresh_counts(gp_context *context, const gp_node *view) { refresh(context, view, NULL); }
