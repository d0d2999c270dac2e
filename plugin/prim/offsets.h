// The offsets that cut items into segments.
#pragma once

#include "prim/call.h"

// The segments of `x`. With `extent`, a pair of i64, they are also a view that checks the offsets,
// and gives the extent that ends at each; a kernel that checks them itself needs none.
gp_node *gp_segments(gp_context *context, const gp_node *x, gp_node *offsets,
                     const gp_type *extent);
