// argmin, argmax and find, with results that stay on the device: positions, and then items.
#pragma once

#include "prim/call.h"

gp_results gp_arg_extremes(gp_context *context, gp_node *x, bool largest,
                           const gp_options *options);
gp_results gp_find_on_device(gp_context *context, gp_node *x, const gp_operator *predicate,
                             const gp_options *options);
