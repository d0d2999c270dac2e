// Replaying a graph while a flag on the device is set.
#pragma once

#include "prim/call.h"
#include "runtime/graph.h"

// Fails unless `flag` can be a loop's, here and now.
void gp_check_loop(gp_context *context, const gp_node *flag);
// Inside a recording, adds the loop to it. Outside, runs it and waits.
void gp_loop(gp_context *context, gp_node *flag, gp_graph *body, int64_t max);
