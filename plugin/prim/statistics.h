// Statistics in f64. Each gives a buffer: of one item, unless the option `offsets` is given.
#pragma once

#include "prim/call.h"

gp_results gp_mean(gp_context *context, gp_node *x, const gp_options *options);
gp_results gp_variance(gp_context *context, gp_node *x, const gp_options *options);
// `shares` is a view, for a result of its length; or NULL, for just `share`.
gp_results gp_quantile(gp_context *context, gp_node *x, gp_node *shares, double share,
                       const gp_options *options);
