// The offsets that cut items into segments.
#pragma once

#include "prim/call.h"

// Without a count: empty segments take the place of those past it. Fails unless they are integers,
// and at least one.
gp_node *gp_plain_offsets(gp_context *context, gp_node *offsets);
// A view of the extents of `x` that end at each offset, which reports bad ones as it is read.
gp_node *gp_checked_offsets(gp_context *context, const gp_node *x, gp_node *offsets);
