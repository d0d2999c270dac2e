// Views one after another, and the count that follows from theirs.
#pragma once

#include "prim/call.h"

// There is at least one part.
gp_node *gp_concat(gp_context *context, gp_node *const *parts, int count);
// Works out the counts that have formulas, in a view and all beneath it.
void gp_refresh_counts(gp_context *context, const gp_node *view);
