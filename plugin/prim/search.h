// Primitives over sorted inputs.
#pragma once

#include "prim/call.h"

// `values` are both NULL, or neither.
gp_results gp_merge(gp_context *context, gp_node *keys[2], gp_node *values[2],
                    const gp_options *options);
gp_results gp_search(gp_context *context, gp_node *sorted, gp_node *needles, bool upper,
                     const gp_options *options);
// How that compares items with needles.
gp_node *gp_search_ordering(gp_context *context, const gp_node *sorted, const gp_node *needles,
                            const gp_options *options);
