// Counting items into bins.
#pragma once

#include "prim/call.h"

// With no range or edges, the bins reach over the finite items of `span`, which is usually `x`.
gp_results gp_histogram(gp_context *context, gp_node *x, gp_node *span, const gp_options *options);
