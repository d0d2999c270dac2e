// What a statistic is taken of: all of a view's items, or each of its segments.
#pragma once

#include "prim/fold.h"

typedef struct gp_groups {
  gp_node *segments; // NULL for all the items
  gp_node *bounds;   // those, or the view's length: what group_of takes in a kernel
  gp_node extent;    // one item for each group
} gp_groups;

// `offsets` may be NULL.
gp_groups gp_groups_of(gp_context *context, const gp_node *x, gp_node *offsets);
// `sink` takes the fold's items.
void gp_fold_groups(gp_context *context, const gp_groups *groups, const gp_fold *fold,
                    gp_node *sink);
