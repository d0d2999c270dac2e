// Results whose length follows from counts on the device, with no wait for those.
// Each "extent" here is a node with nothing but a length and perhaps a count.
#pragma once

#include "prim/call.h"

gp_node gp_joint_extent(gp_context *context, const gp_node *a, const gp_node *b);
gp_node gp_capped_extent(gp_context *context, const gp_node *view, int64_t most);
// One for each pair of neighbours, such as the segments between offsets.
gp_node gp_extent_between(gp_context *context, const gp_node *view);
// The view without its count, and with its last item repeated up to the bound.
gp_node *gp_padded(gp_context *context, gp_node *view);
// A view of its last item, or else of zeros. It also serves as an `init`.
gp_node *gp_last(gp_context *context, gp_node *view);
// A view of the one i64 that a length gives.
gp_node *gp_length_as_view(gp_context *context, gp_node *length);
