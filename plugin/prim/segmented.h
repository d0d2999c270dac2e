// Primitives over segments. `offsets` has the start of each, then the end of the last.
#pragma once

#include "prim/fold.h"

// `out` may be NULL.
gp_results gp_fold_segments(gp_context *context, const gp_fold *fold, gp_node *offsets,
                            gp_node *out);
gp_results gp_segmented_reduce(gp_context *context, gp_node *x, gp_node *offsets,
                               const gp_operator *op, const gp_options *options);
gp_results gp_segmented_scan(gp_context *context, gp_node *x, gp_node *offsets,
                             const gp_operator *op, const gp_options *options);
