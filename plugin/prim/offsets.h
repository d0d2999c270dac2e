// The offsets that cut items into segments.
#pragma once

#include "prim/call.h"

// The segments of `x`. The kernel that takes them checks the offsets.
gp_node *gp_segments(gp_context *context, const gp_node *x, gp_node *offsets);
