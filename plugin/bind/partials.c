// What the folds in lua/gpuprim/mpi are built on: see prim/partials.h.
#include "prim/partials.h"
#include "bind/internal.h"
#include "bind/taking.h"
#include "prim/histogram.h"

static int fold_part(lua_State *L, gp_context *context, bool scans, bool has_partials) {
  arguments call = start(L, context);
  gp_node *partials = has_partials ? take_view(&call) : NULL, *x = take_view(&call);
  const gp_operator *op = take_combiner(&call);
  const gp_option_rules rules = ALLOW(scans ? SCANNING : FOLDING | GP_OPTION(offsets), .items = x);
  const gp_options *options =
      take_fold_options(&call, rules, x, op, scans ? GP_SCAN_WIDTH : GP_REDUCE_WIDTH);
  if (partials)
    return give(&call,
                (scans ? gp_scan_after : gp_reduce_partials)(context, partials, x, op, options));
  const gp_results results = (scans ? gp_scan_partial : gp_partials)(context, x, op, options);
  gp_push_view(L, context, results.views[0], true);
  return 1;
}

static int partials(lua_State *L, gp_context *context) {
  return fold_part(L, context, false, false);
}
static int scan_partial(lua_State *L, gp_context *context) {
  return fold_part(L, context, true, false);
}
static int reduce_partials(lua_State *L, gp_context *context) {
  return fold_part(L, context, false, true);
}
static int scan_after(lua_State *L, gp_context *context) {
  return fold_part(L, context, true, true);
}

static int histogram_over(lua_State *L, gp_context *context) {
  arguments call = start(L, context);
  gp_node *span = take_view(&call), *x = take_view(&call);
  return give(&call, gp_histogram(context, x, span, take_options(&call, ALLOW(BINNING))));
}

void gp_add_partials(lua_State *L, gp_context *context) {
  // Async errors name a binding, so each has the name of the call that it serves.
  static const struct {
    const char *key;
    gp_binding binding;
  } all[] = {{"partials", {"reduce", partials, false}},
             {"scan_partial", {"scan", scan_partial, false}},
             {"reduce_partials", {"reduce", reduce_partials, false}},
             {"scan_after", {"scan", scan_after, false}},
             {"histogram_over", {"histogram", histogram_over, false}}};
  for (int k = 0; k < GP_COUNT_OF(all); k++)
    gp_set_binding(L, context, all[k].key, &all[k].binding);
}
