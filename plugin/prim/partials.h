// Folds of an array whose parts lie in several processes. The total of a part is a "partial": it
// has no init, and is still in the type that the fold computes in, so an exact sum is not yet
// rounded. Each function takes the fold from `x`, `op` and the options, as the primitives do.
#pragma once

#include "prim/fold.h"

// The partial of `x`, or of each of the option `offsets`' segments, none of which may be empty.
gp_results gp_partials(gp_context *context, gp_node *x, const gp_operator *op,
                       const gp_options *options);
gp_results gp_scan_partial(gp_context *context, gp_node *x, const gp_operator *op,
                           const gp_options *options);

// A buffer with the total of `partials`, or of each segment of them. It does not read `x`.
gp_results gp_reduce_partials(gp_context *context, gp_node *partials, gp_node *x,
                              const gp_operator *op, const gp_options *options);
// The scan of `x`, where `partials` are those of the parts before it.
gp_results gp_scan_after(gp_context *context, gp_node *partials, gp_node *x, const gp_operator *op,
                         const gp_options *options);
