// The primitives' arguments and results. What they do is in prim/.
#include "bind/bindings.h"
#include "bind/devices.h"
#include "bind/handles.h"
#include "bind/items.h"
#include "bind/operators.h"
#include "bind/options.h"
#include "prim/compact.h"
#include "prim/copy.h"
#include "prim/histogram.h"
#include "prim/reduce.h"
#include "prim/scan.h"
#include "prim/search.h"
#include "prim/segmented.h"
#include "prim/sort.h"
#include "prim/topk.h"

enum {
  OUT = GP_OPTION(out),
  FOLDING = OUT | GP_OPTION(type) | GP_OPTION(init),
  SCANNING = FOLDING | GP_OPTION(exclusive),
  COMPACTING = OUT | GP_OPTION(count),
  ORDERING = OUT | GP_OPTION(less) | GP_OPTION(descending),
  SORTING = ORDERING | GP_OPTION(by) | GP_OPTION(bits),
  POSITIONS = GP_OPTION(base) | GP_OPTION(type),
};

// Takes a call's arguments from left to right.
typedef struct arguments {
  lua_State *L;
  gp_context *context;
  int next; // in the end, where the options are
  gp_options options;
} arguments;

static arguments start(lua_State *L, gp_context *context) {
  context->call->may_defer = true;
  return (arguments){.L = L, .context = context, .next = 1};
}

static gp_node *take_view(arguments *call) {
  return gp_check_view(call->L, call->context, call->next++, GP_READABLE);
}

// A view is taken at once. A Lua array is uploaded once the options have shown the device.
static gp_node *take_view_unless_array(arguments *call) {
  if (!lua_istable(call->L, call->next)) return take_view(call);
  call->next++;
  return NULL;
}

// An array is always the second argument.
static gp_node *or_array(const arguments *call, gp_node *view, const char *name,
                         const gp_type *type) {
  call->context->call->subject = name;
  if (!view) view = gp_check_view_or_array(call->L, call->context, 2, type);
  call->context->call->subject = NULL;
  return view;
}

static const gp_operator *take_operator(arguments *call) {
  return gp_check_operator(call->L, call->context, call->next++);
}

static const gp_operator *take_operator_or(arguments *call, const gp_operator *absent) {
  if (gp_is_operator(call->L, call->next)) return take_operator(call);
  call->next += lua_isnil(call->L, call->next);
  return absent;
}

static const gp_operator *take_combiner(arguments *call) {
  return take_operator_or(call, gp_named_operator(GP_SUM));
}

static const gp_options *take_options(arguments *call, gp_option_rules rules) {
  call->options = gp_read_options(call->L, call->context, call->next, rules);
  gp_choose_device(call->L, call->context);
  return &call->options;
}

// The totals are the last of the results.
static const gp_options *take_fold_options(arguments *call, gp_option_rules rules, const gp_node *x,
                                           const gp_operator *op, gp_widening widening) {
  const gp_node *out = take_options(call, rules)->out[gp_max(rules.results, 1) - 1];
  gp_read_init(call->L, call->context, call->next,
               gp_fold_type(x, op, &call->options, out, widening), &call->options);
  return &call->options;
}

#define ALLOW(...) ((gp_option_rules){.allowed = __VA_ARGS__})

static int give(const arguments *call, gp_results results) {
  return gp_push_results(call->L, call->context, call->next, &call->options, results);
}

static int reduce_with(arguments *call, gp_node *x, const gp_operator *op, bool counts) {
  const gp_options *options = take_fold_options(call, ALLOW(FOLDING), x, op, GP_REDUCE_WIDTH);
  if (counts) gp_check_room_to_count(call->context, x, options);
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
  return reduce_with(&call, x, take_combiner(&call), false);
}

static int reduce_named(lua_State *L, gp_context *context, gp_named name) {
  arguments call = start(L, context);
  return reduce_with(&call, take_view(&call), gp_named_operator(name), false);
}

static int sum(lua_State *L, gp_context *context) { return reduce_named(L, context, GP_SUM); }
static int min(lua_State *L, gp_context *context) { return reduce_named(L, context, GP_MIN); }
static int max(lua_State *L, gp_context *context) { return reduce_named(L, context, GP_MAX); }

static int count(lua_State *L, gp_context *context) {
  arguments call = start(L, context);
  gp_node *x = take_view(&call);
  gp_node *passes =
      gp_map(context, x, gp_predicate(context, take_operator_or(&call, NULL), x->type));
  return reduce_with(&call, passes, gp_named_operator(GP_SUM), true);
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
  gp_answer answer = {0};
  gp_arg_extreme(context, x, largest, take_options(&call, ALLOW(GP_OPTION(base))), &answer);
  return give_found(L, &answer);
}

static int argmin(lua_State *L, gp_context *context) { return arg_extreme(L, context, false); }
static int argmax(lua_State *L, gp_context *context) { return arg_extreme(L, context, true); }

static int find(lua_State *L, gp_context *context) {
  arguments call = start(L, context);
  gp_node *x = take_view(&call);
  const gp_operator *predicate = take_operator_or(&call, NULL);
  gp_answer answer = {0};
  gp_find(context, x, predicate, take_options(&call, ALLOW(GP_OPTION(base))), &answer);
  return give_found(L, &answer);
}

static int scan(lua_State *L, gp_context *context) {
  arguments call = start(L, context);
  gp_node *x = take_view(&call);
  const gp_operator *op = take_combiner(&call);
  return give(&call, gp_scan(context, x, op,
                             take_fold_options(&call, ALLOW(SCANNING), x, op, GP_SCAN_WIDTH)));
}

static int scan_by_key(lua_State *L, gp_context *context) {
  arguments call = start(L, context);
  gp_node *keys = take_view(&call), *values = take_view(&call);
  const gp_operator *op = take_combiner(&call);
  const gp_options *options =
      take_fold_options(&call, ALLOW(SCANNING | GP_OPTION(equal)), values, op, GP_SCAN_WIDTH);
  return give(&call, gp_scan_by_key(context, keys, values, op, options));
}

static int sort(lua_State *L, gp_context *context) {
  arguments call = start(L, context);
  gp_node *x = take_view(&call);
  return give(&call, gp_sort(context, x, NULL, take_options(&call, ALLOW(SORTING, .items = x))));
}

static int sort_by_key(lua_State *L, gp_context *context) {
  arguments call = start(L, context);
  gp_node *keys = take_view(&call), *values = take_view(&call);
  return give(&call, gp_sort(context, keys, values,
                             take_options(&call, ALLOW(SORTING, .results = 2, .items = keys))));
}

static int argsort(lua_State *L, gp_context *context) {
  arguments call = start(L, context);
  gp_node *x = take_view(&call);
  return give(&call,
              gp_argsort(context, x, take_options(&call, ALLOW(SORTING | POSITIONS, .items = x))));
}

static int unique(lua_State *L, gp_context *context) {
  arguments call = start(L, context);
  gp_node *x = take_view(&call);
  return give(&call, gp_unique(context, x, NULL,
                               take_options(&call, ALLOW(COMPACTING | GP_OPTION(equal)))));
}

static int unique_by_key(lua_State *L, gp_context *context) {
  arguments call = start(L, context);
  gp_node *keys = take_view(&call), *values = take_view(&call);
  return give(&call,
              gp_unique(context, keys, values,
                        take_options(&call, ALLOW(COMPACTING | GP_OPTION(equal), .results = 2))));
}

static int run_lengths(lua_State *L, gp_context *context) {
  arguments call = start(L, context);
  gp_node *x = take_view(&call);
  return give(&call, gp_run_lengths(
                         context, x,
                         take_options(&call, ALLOW(COMPACTING | GP_OPTION(equal), .results = 2))));
}

static int reduce_by_key(lua_State *L, gp_context *context) {
  arguments call = start(L, context);
  gp_node *keys = take_view(&call), *values = take_view(&call);
  const gp_operator *op = take_combiner(&call);
  const gp_option_rules rules = ALLOW(FOLDING | COMPACTING | GP_OPTION(equal), .results = 2);
  return give(&call,
              gp_reduce_by_key(context, keys, values, op,
                               take_fold_options(&call, rules, values, op, GP_REDUCE_WIDTH)));
}

static int select_items(lua_State *L, gp_context *context) {
  arguments call = start(L, context);
  gp_node *x = take_view(&call);
  if (gp_is_operator(L, 2) || !(gp_is_view(L, 2) || lua_istable(L, 2))) {
    const gp_operator *predicate = take_operator(&call);
    return give(&call, gp_select(context, x, predicate, take_options(&call, ALLOW(COMPACTING))));
  }
  gp_node *flags = take_view_unless_array(&call);
  const gp_options *options = take_options(&call, ALLOW(COMPACTING));
  flags = or_array(&call, flags, "flags", NULL);
  if (gp_is_double_double(flags->type)) flags = gp_member(context, flags, &gp_f64, 0);
  return give(&call, gp_select_flagged(context, x, flags, options));
}

static int partition(lua_State *L, gp_context *context) {
  arguments call = start(L, context);
  gp_node *x = take_view(&call);
  const gp_operator *first = take_operator(&call), *second = take_operator_or(&call, NULL);
  const int parts = second ? 3 : 2;
  return give(&call, gp_partition(context, x, first, second,
                                  take_options(&call, ALLOW(COMPACTING, .results = parts,
                                                            .counts = parts))));
}

static int segmented_fold(lua_State *L, gp_context *context, bool scans) {
  arguments call = start(L, context);
  gp_node *x = take_view(&call), *offsets = take_view_unless_array(&call);
  const gp_operator *op = take_combiner(&call);
  const gp_options *options = take_fold_options(&call, ALLOW(scans ? SCANNING : FOLDING), x, op,
                                                scans ? GP_SCAN_WIDTH : GP_REDUCE_WIDTH);
  return give(&call, (scans ? gp_segmented_scan : gp_segmented_reduce)(
                         context, x, or_array(&call, offsets, "offsets", &gp_i64), op, options));
}

static int segmented_reduce(lua_State *L, gp_context *context) {
  return segmented_fold(L, context, false);
}
static int segmented_scan(lua_State *L, gp_context *context) {
  return segmented_fold(L, context, true);
}

static int segmented_sort(lua_State *L, gp_context *context) {
  arguments call = start(L, context);
  gp_node *x = take_view(&call), *offsets = take_view_unless_array(&call);
  int results = 1;
  if (lua_istable(L, call.next)) {
    results += lua_getfield(L, call.next, "values") != LUA_TNIL;
    lua_pop(L, 1);
  }
  const gp_options *options =
      take_options(&call, ALLOW(SORTING | GP_OPTION(values), .results = results, .items = x));
  return give(&call,
              gp_segmented_sort(context, x, or_array(&call, offsets, "offsets", &gp_i64), options));
}

static int merge_sides(lua_State *L, gp_context *context, bool has_values) {
  arguments call = start(L, context);
  gp_node *keys[2], *values[2];
  for (int side = 0; side < 2; side++) {
    keys[side] = take_view(&call);
    values[side] = has_values ? take_view(&call) : NULL;
  }
  return give(&call, gp_merge(context, keys, values,
                              take_options(&call, ALLOW(ORDERING, .results = 1 + has_values))));
}

static int merge(lua_State *L, gp_context *context) { return merge_sides(L, context, false); }
static int merge_by_key(lua_State *L, gp_context *context) { return merge_sides(L, context, true); }

// Plain numbers are compared by value, so they need not fit the sorted items' type.
static int search(lua_State *L, gp_context *context, bool upper) {
  arguments call = start(L, context);
  gp_node *sorted = take_view(&call), *needles = take_view_unless_array(&call);
  const gp_options *options = take_options(&call, ALLOW(ORDERING | POSITIONS));
  const bool by_value = !options->less && gp_is_number(sorted->type) && sorted->type != &gp_u64;
  return give(&call, gp_search(context, sorted,
                               or_array(&call, needles, "needles", by_value ? NULL : sorted->type),
                               upper, options));
}

static int lower_bound(lua_State *L, gp_context *context) { return search(L, context, false); }
static int upper_bound(lua_State *L, gp_context *context) { return search(L, context, true); }

static int histogram(lua_State *L, gp_context *context) {
  arguments call = start(L, context);
  gp_node *x = take_view(&call);
  return give(&call, gp_histogram(context, x,
                                  take_options(&call, ALLOW(OUT | GP_OPTION(bins) |
                                                            GP_OPTION(range) | GP_OPTION(edges)))));
}

static int topk(lua_State *L, gp_context *context) {
  arguments call = start(L, context);
  gp_node *x = take_view(&call);
  const int64_t k = gp_check_integer(L, context, call.next++, "k");
  if (k < 0) GP_REFUSE(L, context, "k must not be negative, but is %lld", (long long)k);
  const gp_option_rules rules =
      ALLOW(OUT | POSITIONS | GP_OPTION(smallest) | GP_OPTION(by), .results = 2, .items = x);
  return give(&call, gp_topk(context, x, k, take_options(&call, rules)));
}

static int adjacent_difference(lua_State *L, gp_context *context) {
  arguments call = start(L, context);
  gp_node *x = take_view(&call);
  const gp_operator *op = take_operator_or(&call, NULL);
  return give(&call, gp_adjacent_difference(context, x, op,
                                            take_options(&call, ALLOW(OUT | GP_OPTION(type)))));
}

static int each(lua_State *L, gp_context *context) {
  gp_check_no_more(L, context, 2);
  const gp_node *over = gp_is_view(L, 1)
                            ? gp_check_view(L, context, 1, 0)
                            : gp_discard(context, &gp_bool, gp_check_length(L, context, 1, "n"));
  const gp_operator *op = gp_check_operator(L, context, 2);
  gp_choose_device(L, context);
  gp_each(context, over, op);
  return 0;
}

#define METHOD(name)                                                                               \
  { #name, name, true }
const gp_binding gp_primitive_bindings[] = {
    METHOD(reduce),
    METHOD(sum),
    METHOD(min),
    METHOD(max),
    METHOD(count),
    METHOD(argmin),
    METHOD(argmax),
    METHOD(find),
    METHOD(scan),
    METHOD(scan_by_key),
    METHOD(sort),
    METHOD(sort_by_key),
    METHOD(argsort),
    METHOD(unique),
    METHOD(unique_by_key),
    METHOD(run_lengths),
    METHOD(reduce_by_key),
    {"select", select_items, true},
    METHOD(partition),
    METHOD(segmented_reduce),
    METHOD(segmented_scan),
    METHOD(segmented_sort),
    METHOD(merge),
    METHOD(merge_by_key),
    METHOD(lower_bound),
    METHOD(upper_bound),
    METHOD(histogram),
    METHOD(topk),
    METHOD(adjacent_difference),
    METHOD(each),
    {0},
};
