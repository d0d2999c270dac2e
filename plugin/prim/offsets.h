// The offsets that cut items into segments.
#pragma once

#include "prim/call.h"

// The segments of `x`. The kernel that takes them checks the offsets.
gp_node *gp_segments(gp_context *context, const gp_node *x, gp_node *offsets);
// The offsets of segments of `size` items, at least 1. The last may be shorter.
gp_node *gp_even_offsets(gp_context *context, const gp_node *x, int64_t size);
