// Primitives that give any number of items for each of their input's.
#pragma once

#include "prim/call.h"

gp_results gp_expand(gp_context *context, gp_node *counts, const gp_options *options);
// `type` may be NULL, for that of `x`.
gp_results gp_flat_map(gp_context *context, gp_node *x, const gp_operator *op, const gp_type *type,
                       const gp_options *options);
gp_results gp_inner_join(gp_context *context, gp_node *a, gp_node *sorted,
                         const gp_options *options);

// Item k of `counts` owns that many items.
typedef struct gp_expansion {
  gp_node *counts;
  gp_node *starts; // of i64: what is added to the ranks of each owner's items. NULL for zeros
  int64_t origin;  // is added to owners and ranks
} gp_expansion;

// `owners` and `ranks` take integers, are of one length, and get as many items as fit. One may be
// NULL. `count` gets the full length.
void gp_write_expansion(gp_context *context, const gp_expansion *expansion, gp_node *owners,
                        gp_node *ranks, gp_node *count);
