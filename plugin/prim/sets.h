// Sorted views as sets, in which an item may stand several times.
#pragma once

#include "common/abi.h"
#include "prim/call.h"

gp_results gp_contains(gp_context *context, gp_node *sorted, gp_node *needles,
                       const gp_options *options);
gp_results gp_combine_sets(gp_context *context, gp_set_operation operation, gp_node *a, gp_node *b,
                           const gp_options *options);
