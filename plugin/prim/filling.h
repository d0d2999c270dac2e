// Results whose length the data decides: where they go, and the options `count` and `needed`.
#pragma once

#include "prim/call.h"

#define GP_UNBOUNDED INT64_MAX

typedef struct gp_filling {
  int64_t bound;
  int results;
  bool has_own_counts; // each result has; otherwise all are of one length
  const gp_type *types[GP_MAX_RESULTS];
  gp_uses reads;
  bool may_overlap; // what it reads

  // If the length is known before the items are: a view of one i64.
  gp_node *total;
  // Writes the items. A sink drops those past its end. `counts` are one-item buffers that take the
  // full lengths; or with `total`, one that holds how many items fit. It may be called twice.
  void (*write)(gp_context *context, const void *work, gp_node *const *sinks,
                gp_node *const *counts);
  const void *work;
} gp_filling;

gp_results gp_fill(gp_context *context, const gp_filling *filling, const gp_options *options);
