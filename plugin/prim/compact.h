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

// What the compaction algorithm is asked. With `equal` it keeps the heads of runs. Otherwise an
// item goes to the part of the first predicate that it passes, else to the next part, if there is
// one.
typedef struct gp_compaction {
  gp_node *in, *equal, *predicates[2];
  int parts;
  gp_node *sinks[GP_MAX_RESULTS], *counts[GP_MAX_RESULTS];
} gp_compaction;

void gp_run_compaction(gp_context *context, const gp_compaction *work);
