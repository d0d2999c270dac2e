// Element-wise primitives, and moving items to and from the host.
#pragma once

#include "prim/call.h"

// The call's device is that of `x`; `out` and the option `device` may name another.
gp_results gp_copy(gp_context *context, gp_node *x, const gp_options *options);
gp_results gp_adjacent_difference(gp_context *context, gp_node *x, const gp_operator *op,
                                  const gp_options *options);
// Runs the node of some statements once for each item of `over`.
void gp_each(gp_context *context, const gp_node *over, gp_node *statements);

// These two take a view that has no count.
void gp_upload(gp_context *context, gp_node *to, const void *items);
// Waits.
void gp_download(gp_context *context, gp_node *from, void *items);
