// The best few items of each segment, by a sort of them all.
#pragma once

#include "prim/call.h"

// Gives the items, their positions, and the offsets of each segment's among those.
gp_results gp_segmented_topk(gp_context *context, gp_node *x, int64_t k, const gp_options *options);
