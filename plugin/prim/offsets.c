#include "prim/offsets.h"

#include "prim/counts.h"

static const gp_node_kind segments_kind = {.name = "Segments",
                                           .header = "segments",
                                           .children = {GP_READ_ONLY, GP_READ_ONLY, GP_READ_ONLY},
                                           .flags = GP_SELDOM_READ};

gp_node *gp_segments(gp_context *context, const gp_node *x, gp_node *offsets) {
  if (!gp_is_integer(offsets->type))
    gp_fail(context, GP_ARGUMENT, "offsets must be integers, not %s", offsets->type->name);
  if (offsets->length == 0)
    gp_fail(context, GP_ARGUMENT,
            "offsets are empty; even with no segments they hold the end, as in { 0 }");
  const gp_node given = gp_extent_between(context, offsets);
  return GP_NODE(context, &segments_kind,
                 .children = {gp_padded(context, offsets), gp_length_of(context, x),
                              gp_length_of(context, &given)},
                 .length = offsets->length);
}
