// Running totals.
#pragma once

#include "prim/fold.h"

gp_results gp_scan(gp_context *context, gp_node *x, const gp_operator *op,
                   const gp_options *options);
gp_results gp_scan_by_key(gp_context *context, gp_node *keys, gp_node *values,
                          const gp_operator *op, const gp_options *options);

// The fold of a scan with these options.
gp_fold gp_scan_fold(gp_context *context, gp_node *x, const gp_operator *op,
                     const gp_options *options);
// Runs that fold. `heads` says where segments start, or is NULL.
gp_results gp_run_scan(gp_context *context, const gp_fold *fold, gp_node *heads,
                       const gp_options *options);
