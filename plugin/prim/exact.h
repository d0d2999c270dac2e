// Exact sums of floats: see kernels/common/exact.hpp.
#pragma once

#include "prim/fold.h"

// The sum of `x`, rounded once to `type`, of floats. `init` is NULL, or a view of one such item.
gp_fold gp_exact_fold(gp_context *context, gp_node *x, const gp_type *type, gp_node *init,
                      bool wants_identity);
// The same total from far fewer items, for a reduction of them all.
gp_fold gp_grouped_exact_fold(gp_context *context, gp_fold fold);
// Its scan, by stretches, as accumulators are too wide to move an item at a time. `sink` takes
// them.
void gp_scan_exactly(gp_context *context, const gp_fold *fold, gp_node *sink, bool exclusive);
