#include "prim/groups.h"

#include "prim/counts.h"
#include "prim/offsets.h"

gp_groups gp_groups_of(gp_context *context, const gp_node *x, gp_node *offsets) {
  if (!offsets) return (gp_groups){.bounds = gp_length_of(context, x), .extent = {.length = 1}};
  gp_node *segments = gp_segments(context, x, offsets);
  return (gp_groups){segments, segments, gp_extent_between(context, offsets)};
}

void gp_fold_groups(gp_context *context, const gp_groups *groups, const gp_fold *fold,
                    gp_node *sink) {
  if (groups->segments)
    GP_RUN(context, segmented_reduce, fold->in, GP_FOLD_SLOTS(*fold), .segments = groups->segments,
           .out = sink);
  else
    GP_RUN(context, reduce, fold->in, GP_FOLD_SLOTS(*fold), .out = sink);
}
