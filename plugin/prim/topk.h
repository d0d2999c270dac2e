// The best few items, without sorting the rest.
#pragma once

#include "prim/call.h"

gp_results gp_topk(gp_context *context, gp_node *x, int64_t k, const gp_options *options);
// Writes the items of `x` that stand at `offsets`, and their positions.
void gp_write_chosen(gp_context *context, gp_node *x, gp_node *offsets, int64_t base,
                     gp_node *items, gp_node *positions);
