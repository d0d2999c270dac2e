// The arguments and results of the primitives that give Lua a value, unless an option says not to.
#include "bind/bindings.h"
#include "bind/items.h"
#include "bind/taking.h"
#include "prim/arithmetic.h"
#include "prim/copy.h"
#include "prim/extremes.h"
#include "prim/reduce.h"
#include "prim/segmented.h"
#include "prim/statistics.h"

enum { BY_SEGMENT = GP_OPTION(offsets) };

static bool gives_buffers(const gp_options *options) { return options->out[0] || options->offsets; }

static int give_total(arguments *call, gp_node *x, const gp_operator *op) {
  const gp_options *options = &call->options;
  if (options->offsets)
    return give(call, gp_segmented_reduce(call->context, x, options->offsets, op, options));
  gp_answer answer;
  answer.type = NULL;
  gp_reduce(call->context, x, op, options, &answer);
  if (options->out[0]) return give(call, (gp_results){{options->out[0]}});
  if (answer.type)
    gp_push_item(call->L, answer.type, answer.item);
  else
    lua_pushnil(call->L);
  return 1;
}

static int reduce(lua_State *L, gp_context *context) {
  arguments call = start(L, context);
  gp_node *x = take_view(&call);
  const gp_operator *op = take_combiner(&call);
  take_fold_options(&call, ALLOW(FOLDING), x, op, GP_REDUCE_WIDTH);
  return give_total(&call, x, op);
}

static int reduce_named(lua_State *L, gp_context *context, gp_named name) {
  arguments call = start(L, context);
  gp_node *x = take_view(&call);
  const gp_operator *op = gp_named_operator(name);
  take_fold_options(&call, ALLOW(FOLDING | BY_SEGMENT, .items = x), x, op, GP_REDUCE_WIDTH);
  return give_total(&call, x, op);
}

static int sum(lua_State *L, gp_context *context) { return reduce_named(L, context, GP_SUM); }
static int min(lua_State *L, gp_context *context) { return reduce_named(L, context, GP_MIN); }
static int max(lua_State *L, gp_context *context) { return reduce_named(L, context, GP_MAX); }

static int count(lua_State *L, gp_context *context) {
  arguments call = start(L, context);
  gp_node *x = take_view(&call);
  gp_node *passes =
      gp_map(context, x, gp_predicate(context, take_operator_or(&call, NULL), x->type));
  const gp_operator *op = gp_named_operator(GP_SUM);
  gp_check_room_to_count(context, passes,
                         take_fold_options(&call, ALLOW(FOLDING | BY_SEGMENT, .items = x), passes,
                                           op, GP_REDUCE_WIDTH));
  return give_total(&call, passes, op);
}

static int dot(lua_State *L, gp_context *context) {
  arguments call = start(L, context);
  gp_node *x = take_view(&call), *y = take_view(&call);
  gp_match(context, &x, &y);
  const gp_options *options = take_options(&call, ALLOW(FOLDING | BY_SEGMENT, .items = x));
  gp_node *products = gp_products(context, x, y, options);
  const gp_operator *op = gp_named_operator(GP_SUM);
  gp_read_init(L, context, call.next,
               gp_fold_type(products, op, options, options->out[0], GP_REDUCE_WIDTH),
               &call.options);
  return give_total(&call, products, op);
}

static int give_found(lua_State *L, const gp_answer *answer) {
  if (!answer->type) {
    lua_pushnil(L);
    return 1;
  }
  lua_pushinteger(L, answer->position);
  gp_push_item(L, answer->type, answer->item);
  return 2;
}

static int arg_extreme(lua_State *L, gp_context *context, bool largest) {
  arguments call = start(L, context);
  gp_node *x = take_view(&call);
  const gp_options *options =
      take_options(&call, ALLOW(OUT | POSITIONS | BY_SEGMENT | GP_OPTION(by) | GP_OPTION(less),
                                .results = 2, .items = x));
  if (gives_buffers(options)) return give(&call, gp_arg_extremes(context, x, largest, options));
  gp_answer answer = {0};
  if (gp_is_number(x->type) && !options->by && !options->less) {
    gp_arg_extreme(context, x, largest, options, &answer);
  } else {
    call.options.type = NULL; // a Lua value has none
    const gp_results found = gp_arg_extremes(context, x, largest, options);
    gp_download(context, found.views[0], &answer.position);
    gp_download(context, found.views[1], answer.item);
    gp_check(L, context);
    answer.type = answer.position >= options->base ? x->type : NULL;
  }
  return give_found(L, &answer);
}

static int argmin(lua_State *L, gp_context *context) { return arg_extreme(L, context, false); }
static int argmax(lua_State *L, gp_context *context) { return arg_extreme(L, context, true); }

static int find(lua_State *L, gp_context *context) {
  arguments call = start(L, context);
  gp_node *x = take_view(&call);
  const gp_operator *predicate = take_operator_or(&call, NULL);
  const gp_options *options = take_options(&call, ALLOW(OUT | GP_OPTION(base), .results = 2));
  if (options->out[0]) return give(&call, gp_find_on_device(context, x, predicate, options));
  gp_answer answer = {0};
  gp_find(context, x, predicate, options, &answer);
  return give_found(L, &answer);
}

static int give_statistic(const arguments *call, gp_results results) {
  if (gives_buffers(&call->options)) return give(call, results);
  gp_check(call->L, call->context);
  double item[4];
  gp_download(call->context, results.views[0], item);
  gp_check(call->L, call->context);
  gp_push_item(call->L, results.views[0]->type, item);
  return 1;
}

static int mean(lua_State *L, gp_context *context) {
  arguments call = start(L, context);
  gp_node *x = take_view(&call);
  return give_statistic(
      &call, gp_mean(context, x, take_options(&call, ALLOW(OUT | BY_SEGMENT, .items = x))));
}

static int variance(lua_State *L, gp_context *context) {
  arguments call = start(L, context);
  gp_node *x = take_view(&call);
  const gp_option_rules rules = ALLOW(OUT | BY_SEGMENT | GP_OPTION(ddof), .items = x);
  return give_statistic(&call, gp_variance(context, x, take_options(&call, rules)));
}

static double check_share(lua_State *L, gp_context *context, int index) {
  const double share = lua_tonumber(L, index);
  if (lua_type(L, index) != LUA_TNUMBER || !(share >= 0 && share <= 1))
    GP_REFUSE(L, context, "q must be a number from 0 to 1, or a list of those, not %s",
              gp_describe(L, index));
  return share;
}

static int quantile(lua_State *L, gp_context *context) {
  arguments call = start(L, context);
  gp_node *x = take_view(&call);
  const gp_option_rules rules = ALLOW(OUT | BY_SEGMENT, .items = x);
  if (!lua_istable(L, 2) && !gp_is_view(L, 2)) {
    const double share = check_share(L, context, call.next++);
    return give_statistic(&call, gp_quantile(context, x, NULL, share, take_options(&call, rules)));
  }
  gp_node *shares = take_view_unless_array(&call);
  for (int64_t k = 1; !shares && k <= (int64_t)lua_rawlen(L, 2); k++, lua_pop(L, 1)) {
    lua_rawgeti(L, 2, k);
    check_share(L, context, -1);
  }
  const gp_options *options = take_options(&call, rules);
  return give(&call, gp_quantile(context, x, or_array(&call, shares, 2, "q", &gp_f64), 0, options));
}

const gp_binding gp_reduction_bindings[] = {
    METHOD(reduce),
    METHOD(sum),
    METHOD(min),
    METHOD(max),
    METHOD(count),
    METHOD(dot),
    METHOD(argmin),
    METHOD(argmax),
    METHOD(find),
    METHOD(mean),
    METHOD(variance),
    METHOD(quantile),
    {0},
};
