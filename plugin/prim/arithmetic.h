// Lua's operators on views, with NumPy's rules for types.
#pragma once

#include "prim/call.h"

// A view of the results. `b` is NULL for a unary operator.
gp_node *gp_calculation(gp_context *context, gp_operation operation, gp_node *a, gp_node *b);
// What `dot` adds up: products that are as wide as their sum.
gp_node *gp_products(gp_context *context, gp_node *a, gp_node *b, const gp_options *options);
