// The offsets that cut items into segments.
#pragma once

#include "prim/call.h"

// The segments of `x`. Read as a view, they check the offsets, and give the extent that ends at
// each.
gp_node *gp_segments(gp_context *context, const gp_node *x, gp_node *offsets);
