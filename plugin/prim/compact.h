// Primitives whose results are as long as the data decides.
#pragma once

#include "prim/fold.h"

// One of the two.
typedef struct gp_test {
  const gp_operator *predicate;
  gp_node *flags;
} gp_test;

gp_results gp_select(gp_context *context, gp_node *x, gp_test test, const gp_options *options);
// By one test, or by two.
gp_results gp_partition(gp_context *context, gp_node *x, const gp_test *tests, int count,
                        const gp_options *options);
// `values` may be NULL.
gp_results gp_unique(gp_context *context, gp_node *keys, gp_node *values,
                     const gp_options *options);
gp_results gp_reduce_by_key(gp_context *context, gp_node *keys, gp_node *values,
                            const gp_operator *op, const gp_options *options);
gp_results gp_run_lengths(gp_context *context, gp_node *x, const gp_options *options);
gp_results gp_run_offsets(gp_context *context, gp_node *keys, const gp_options *options);
