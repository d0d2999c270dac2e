// The best few items, without sorting the rest.
#pragma once

#include "prim/call.h"

gp_results gp_topk(gp_context *context, gp_node *x, int64_t k, const gp_options *options);
