// Flat views as grids, whose x runs fastest.
#pragma once

#include "expr/view.h"

typedef struct gp_grid {
  int64_t sizes[3]; // the width, the height and the depth
} gp_grid;

// Statements that also see their cell and the sizes.
gp_node *gp_grid_statements(gp_context *context, const gp_operator *op, gp_grid grid);

typedef struct gp_stencil_options {
  gp_grid grid;
  gp_edge edge;
  gp_node *outside;    // a Value, for GP_EDGE_VALUE
  const gp_type *type; // NULL for that of the view
} gp_stencil_options;

// These two take a view that has no count, and that the grid or its rows fill exactly.
gp_node *gp_stencil(gp_context *context, gp_node *view, const gp_operator *op,
                    const gp_stencil_options *options);
gp_node *gp_transpose(gp_context *context, gp_node *view, int64_t width);
// Whether it is the parameter `ix`, `iy` or `iz`.
bool gp_is_coordinate(const gp_node *node);
// Whether it is the parameter `at`.
bool gp_is_neighbours(const gp_node *node);
bool gp_is_stencil(const gp_node *view);
bool gp_is_transpose(const gp_node *view);
