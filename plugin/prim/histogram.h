// Counting items into bins.
#pragma once

#include "prim/call.h"

gp_results gp_histogram(gp_context *context, gp_node *x, const gp_options *options);
