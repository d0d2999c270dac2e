// The arguments and results of expansions, joins and set operations.
#include "bind/bindings.h"
#include "bind/taking.h"
#include "bind/types.h"
#include "prim/expand.h"
#include "prim/sets.h"

static int expand(lua_State *L, gp_context *context) {
  arguments call = start(L, context);
  gp_node *counts = take_view_unless_array(&call);
  const gp_options *options = take_options(&call, ALLOW(COMPACTING | POSITIONS | GP_OPTION(ranks),
                                                        .results = 1 + has_option(&call, "ranks")));
  return give(&call, gp_expand(context, or_array(&call, counts, 1, "counts", &gp_i64), options));
}

static int flat_map(lua_State *L, gp_context *context) {
  arguments call = start(L, context);
  gp_node *x = take_view(&call);
  const gp_operator *op = take_operator(&call);
  const gp_type *type = gp_is_type(L, 3) ? gp_check_type(L, context, 3) : NULL;
  call.next += type || lua_isnil(L, 3);
  const gp_options *options = take_options(&call, ALLOW(COMPACTING));
  if (!type && options->out[0]) type = options->out[0]->type;
  return give(&call, gp_flat_map(context, x, op, type, options));
}

static int inner_join(lua_State *L, gp_context *context) {
  arguments call = start(L, context);
  gp_node *a = take_view(&call), *sorted = take_view(&call);
  const gp_option_rules rules = ALLOW(COMPACTING | ORDERING | POSITIONS, .results = 2);
  return give(&call, gp_inner_join(context, a, sorted, take_options(&call, rules)));
}

static int contains(lua_State *L, gp_context *context) {
  arguments call = start(L, context);
  gp_node *sorted = take_view(&call), *needles = take_view_unless_array(&call);
  const gp_options *options = take_options(&call, ALLOW(ORDERING));
  return give(&call, gp_contains(context, sorted, or_needles(&call, needles, sorted), options));
}

static int combine(lua_State *L, gp_context *context, gp_set_operation operation) {
  arguments call = start(L, context);
  gp_node *a = take_view(&call), *b = take_view(&call);
  return give(&call, gp_combine_sets(context, operation, a, b,
                                     take_options(&call, ALLOW(COMPACTING | ORDERING))));
}

static int set_union(lua_State *L, gp_context *context) { return combine(L, context, GP_UNION); }
static int intersection(lua_State *L, gp_context *context) {
  return combine(L, context, GP_INTERSECTION);
}
static int difference(lua_State *L, gp_context *context) {
  return combine(L, context, GP_DIFFERENCE);
}
static int symmetric_difference(lua_State *L, gp_context *context) {
  return combine(L, context, GP_SYMMETRIC_DIFFERENCE);
}

const gp_binding gp_expansion_bindings[] = {
    METHOD(expand),
    METHOD(flat_map),
    METHOD(inner_join),
    METHOD(contains),
    {"union", set_union, true},
    METHOD(intersection),
    METHOD(difference),
    METHOD(symmetric_difference),
    {0},
};
