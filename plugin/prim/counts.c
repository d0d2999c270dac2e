#include "prim/counts.h"

static const gp_node_kind derive_count_kind = {.name = "DeriveCount",
                                               .header = "counts",
                                               .children = {GP_READ_ONLY, GP_READ_ONLY, GP_WRITTEN},
                                               .words = 2};
static const gp_node_kind padded_kind = {.name = "Padded",
                                         .header = "counts",
                                         .children = {GP_READ_ONLY, GP_READ_ONLY},
                                         .flags = GP_READABLE};

static const gp_node_kind last_kind = {.name = "Last",
                                       .header = "counts",
                                       .children = {GP_READ_ONLY, GP_READ_ONLY},
                                       .flags = GP_READABLE | GP_SELDOM_READ};
static const gp_node_kind single_kind = {
    .name = "Single", .header = "counts", .children = {GP_READ_ONLY}, .flags = GP_READABLE};

static const gp_node nothing = {0};

static gp_node derive_extent(gp_context *context, const gp_node *a, const gp_node *b, int64_t less,
                             int64_t most) {
  gp_node extent = {.length = gp_min(gp_max(a->length + b->length - less, 0), most)};
  if (!a->count && !b->count) return extent;
  extent.count = gp_empty(context, &gp_i64, 1);
  gp_for_each(
      context, 1,
      GP_NODE(context, &derive_count_kind,
              .children = {gp_length_of(context, a), gp_length_of(context, b), extent.count},
              .words = {(uint64_t)less, (uint64_t)most}));
  return extent;
}

gp_node gp_joint_extent(gp_context *context, const gp_node *a, const gp_node *b) {
  return derive_extent(context, a, b, 0, INT64_MAX);
}

gp_node gp_capped_extent(gp_context *context, const gp_node *view, int64_t most) {
  return derive_extent(context, view, &nothing, 0, most);
}

gp_node gp_extent_between(gp_context *context, const gp_node *view) {
  return derive_extent(context, view, &nothing, 1, INT64_MAX);
}

gp_node *gp_padded(gp_context *context, gp_node *view) {
  if (!view->count) return view;
  return GP_NODE(context, &padded_kind, .type = view->type,
                 .children = {view, gp_length_of(context, view)}, .length = view->length);
}

gp_node *gp_last(gp_context *context, gp_node *view) {
  return GP_NODE(context, &last_kind, .type = view->type,
                 .children = {view, gp_length_of(context, view)}, .length = 1);
}

gp_node *gp_length_as_view(gp_context *context, gp_node *length) {
  return GP_NODE(context, &single_kind, .type = &gp_i64, .children = {length}, .length = 1);
}
