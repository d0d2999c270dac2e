// Counting items into bins.
#pragma once

#include "prim/call.h"

gp_results gp_histogram(gp_context *context, gp_node *x, const gp_options *options);
// Fills `counts`, an i64 buffer, by a node of <gpuprim/common/bins.hpp>'s kind.
void gp_run_histogram(gp_context *context, gp_node *x, gp_node *binning, gp_node *counts);
