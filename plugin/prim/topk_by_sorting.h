// The cases of topk that take a whole sort: keys that are structs, and segments.
#pragma once

#include "prim/call.h"

gp_results gp_topk_of_structs(gp_context *context, gp_node *x, int64_t k,
                              const gp_options *options);
// Gives the items, their positions, and the offsets of each segment's among those.
gp_results gp_segmented_topk(gp_context *context, gp_node *x, int64_t k, const gp_options *options);
