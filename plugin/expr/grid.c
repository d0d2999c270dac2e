#include "expr/grid.h"

#include <string.h>

static const gp_node_kind grid_kind = {.name = "Grid", .header = "grids", .words = 5};
static const gp_node_kind coordinate_kind = {
    .name = "Coordinate", .header = "grids", .children = {GP_READ_ONLY}, .flags = GP_HAS_CONSTANT};
static const gp_node_kind neighbours_kind = {.name = "Neighbours",
                                             .header = "grids",
                                             .children = {GP_READ_ONLY, GP_READ_ONLY, GP_READ_ONLY},
                                             .flags = GP_HAS_CONSTANT};
static const gp_node_kind stencil_kind = {.name = "Map",
                                          .header = "views",
                                          .children = {GP_SAME_ITEM, GP_READ_ONLY},
                                          .flags = GP_READABLE | GP_READS_AROUND};
static const gp_node_kind transpose_kind = {.name = "Transpose",
                                            .header = "grids",
                                            .children = {GP_ANY_ITEM, GP_READ_ONLY},
                                            .flags = GP_READABLE | GP_WRITABLE | GP_MOVES_ITEMS};

// An empty grid has no cell to divide, so 1 may stand for a size of 0.
static gp_node *grid_node(gp_context *context, gp_grid grid, const gp_type *index) {
  const uint64_t width = (uint64_t)gp_max(grid.sizes[0], 1),
                 height = (uint64_t)gp_max(grid.sizes[1], 1);
  return GP_NODE(
      context, &grid_kind, .type = index,
      .words = {width, UINT64_MAX / width, height, UINT64_MAX / height, (uint64_t)grid.sizes[2]});
}

static gp_node *narrowest_grid(gp_context *context, gp_grid grid) {
  const bool is_small = grid.sizes[0] * grid.sizes[1] * grid.sizes[2] <= INT32_MAX;
  return grid_node(context, grid, is_small ? &gp_i32 : &gp_i64);
}

enum { GRID_NAMES = 6 };

// What a Lua function mentions is known only once it is translated.
static bool may_mention(const gp_operator *op, const char *name) {
  return !op->source_count || gp_find_mention(op->sources[0], name, strlen(name));
}

static void offer_cell(gp_context *context, const gp_operator *op, gp_grid grid, gp_node *sizes,
                       gp_offer *offers) {
  static const char *const names[GRID_NAMES] = {"ix", "iy", "iz", "width", "height", "depth"};
  for (int axis = 0; axis < 3; axis++) {
    if (may_mention(op, names[axis]))
      *offers++ = (gp_offer){
          names[axis], GP_NODE(context, &coordinate_kind, .children = {sizes}, .constant = axis)};
    if (may_mention(op, names[3 + axis]))
      *offers++ = (gp_offer){names[3 + axis], gp_constant(context, &gp_i64, &grid.sizes[axis], 1)};
  }
}

gp_node *gp_grid_statements(gp_context *context, const gp_operator *op, gp_grid grid) {
  gp_offer offers[GRID_NAMES + 1] = {0};
  offer_cell(context, op, grid, narrowest_grid(context, grid), offers);
  return gp_bind_with(context, op, GP_CELLS, NULL, NULL, offers);
}

gp_node *gp_stencil(gp_context *context, gp_node *view, const gp_operator *op,
                    const gp_stencil_options *options) {
  gp_node *sizes = narrowest_grid(context, options->grid);
  gp_node *outside =
      options->outside ? options->outside : gp_constant(context, view->type, NULL, 1);
  gp_offer offers[GRID_NAMES + 2] = {
      {"at", GP_NODE(context, &neighbours_kind, .type = view->type,
                     .children = {view, sizes, outside}, .constant = options->edge)}};
  offer_cell(context, op, options->grid, sizes, offers + 1);
  gp_node *rule = gp_bind_with(context, op, GP_STENCIL | (options->type ? 0 : GP_STRICT),
                               view->type, options->type ? options->type : view->type, offers);
  return GP_NODE(context, &stencil_kind, .type = rule->type, .children = {view, rule});
}

gp_node *gp_transpose(gp_context *context, gp_node *view, int64_t width) {
  const gp_grid turned = {{view->length / width, width, 1}};
  return GP_NODE(context, &transpose_kind, .type = view->type,
                 .children = {view, grid_node(context, turned, &gp_i64)}, .length = view->length);
}

bool gp_is_coordinate(const gp_node *node) { return node->kind == &coordinate_kind; }

bool gp_is_stencil(const gp_node *view) { return view->kind == &stencil_kind; }

bool gp_is_neighbours(const gp_node *node) { return node->kind == &neighbours_kind; }

bool gp_is_transpose(const gp_node *view) { return view->kind == &transpose_kind; }
