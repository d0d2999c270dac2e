#include "prim/offsets.h"

#include "prim/counts.h"

static const gp_form checked_offsets_form = {"CheckedOffsets", "segments", "rr", 0, GP_READABLE};

gp_node *gp_plain_offsets(gp_context *context, gp_node *offsets) {
  offsets = gp_padded(context, offsets);
  if (!gp_is_integer(offsets->type))
    gp_fail(context, GP_ARGUMENT, "offsets must be integers, not %s", offsets->type->name);
  if (offsets->length == 0)
    gp_fail(context, GP_ARGUMENT,
            "offsets are empty; even with no segments they hold the end, as in { 0 }");
  return offsets;
}

gp_node *gp_checked_offsets(gp_context *context, const gp_node *x, gp_node *offsets) {
  return GP_NODE(context, &checked_offsets_form, .type = gp_pair(context, &gp_i64, &gp_i64),
                 .children = {offsets, gp_length_of(context, x)}, .length = offsets->length);
}
