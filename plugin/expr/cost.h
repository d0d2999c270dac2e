// A guess at how much code an operator comes to, which says how often a GPU's kernel may repeat it.
// The unit is a token of plain arithmetic.
#pragma once

#include "expr/operator.h"

// Fills in the source's `cost` and `has_loop`, and the `calls` and `cost` of each mention.
void gp_find_costs(gp_context *context, gp_source *source);
// How many copies of it a kernel can hold, and still compile quickly. At least one.
int64_t gp_affordable_copies(const gp_operator *op);
// Whether a kernel that unrolls it so many times should call it instead.
bool gp_is_heavy(const gp_operator *op, int copies);
// Whether an operator in the node, or beneath it, has a loop or comes to much code.
bool gp_may_be_slow(const gp_node *node);
