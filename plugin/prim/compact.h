// Primitives whose results are as long as the data decides.
#pragma once

#include "prim/fold.h"

gp_results gp_select(gp_context *context, gp_node *x, const gp_operator *predicate,
                     const gp_options *options);
gp_results gp_select_flagged(gp_context *context, gp_node *x, gp_node *flags,
                             const gp_options *options);
// `second` may be NULL.
gp_results gp_partition(gp_context *context, gp_node *x, const gp_operator *first,
                        const gp_operator *second, const gp_options *options);
// `values` may be NULL.
gp_results gp_unique(gp_context *context, gp_node *keys, gp_node *values,
                     const gp_options *options);
gp_results gp_reduce_by_key(gp_context *context, gp_node *keys, gp_node *values,
                            const gp_operator *op, const gp_options *options);
gp_results gp_run_lengths(gp_context *context, gp_node *x, const gp_options *options);
