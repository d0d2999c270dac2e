// What reductions and scans share: the type that they compute in, their operator and their init.
#pragma once

#include "prim/call.h"

// How wide "sum" and "product" make an integer total, in bytes.
typedef enum gp_widening { GP_SCAN_WIDTH = 4, GP_REDUCE_WIDTH = 8 } gp_widening;

typedef struct gp_fold {
  const gp_type *type; // of the results
  gp_node *in, *op;    // in its arithmetic type
  gp_node *init;
  bool has_init;
  gp_node *rounding; // of an exact sum, from its accumulator to `type`; else NULL
} gp_fold;

#define GP_FOLD_SLOTS(fold)                                                                        \
  .in = (fold).in, .op = (fold).op, .init = (fold).init, .has_init = (fold).has_init

// The type of the results, and so of the option `init`. `out` is where the totals go, or NULL.
const gp_type *gp_fold_type(const gp_node *x, const gp_operator *op, const gp_options *options,
                            const gp_node *out, gp_widening widening);
// With `wants_identity`, a sum or product that has no init gets 0 or 1.
gp_fold gp_fold_of(gp_context *context, gp_node *x, const gp_operator *op,
                   const gp_options *options, const gp_node *out, gp_widening widening,
                   bool wants_identity);
// With a library operator's node, and no init.
gp_fold gp_plain_fold(gp_context *context, gp_node *in, gp_node *op);
// Makes an output of the fold's type take what the algorithm computes.
gp_node *gp_fold_sink(gp_context *context, const gp_fold *fold, gp_node *sink);
