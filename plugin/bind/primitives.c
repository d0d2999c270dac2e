// The arguments and results of the primitives that give buffers. What they do is in prim/.
#include "bind/bindings.h"
#include "bind/grids.h"
#include "bind/taking.h"
#include "prim/compact.h"
#include "prim/copy.h"
#include "prim/histogram.h"
#include "prim/scan.h"
#include "prim/search.h"
#include "prim/segmented.h"
#include "prim/segmented_topk.h"
#include "prim/sort.h"
#include "prim/topk.h"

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

static bool is_flags(lua_State *L, int index) {
  return !gp_is_operator(L, index) && (gp_is_view(L, index) || lua_istable(L, index));
}

static gp_test take_test(arguments *call) {
  if (is_flags(call->L, call->next)) return (gp_test){.flags = take_view_unless_array(call)};
  return (gp_test){.predicate = take_operator(call)};
}

// Uploads the flags at `index`, if they are a Lua array.
static gp_test or_flags(const arguments *call, gp_test test, int index) {
  if (test.predicate) return test;
  test.flags = or_array(call, test.flags, index, "flags", NULL);
  if (gp_is_double_double(test.flags->type))
    test.flags = gp_member(call->context, test.flags, &gp_f64, 0);
  return test;
}

static int select_items(lua_State *L, gp_context *context) {
  arguments call = start(L, context);
  gp_node *x = take_view(&call);
  const gp_test test = take_test(&call);
  const gp_options *options = take_options(&call, ALLOW(COMPACTING));
  return give(&call, gp_select(context, x, or_flags(&call, test, 2), options));
}

static int partition(lua_State *L, gp_context *context) {
  arguments call = start(L, context);
  gp_node *x = take_view(&call);
  gp_test tests[2] = {take_test(&call)};
  // Options have no positions, which tells them from a list of flags.
  const bool has_second =
      gp_is_operator(L, 3) || gp_is_view(L, 3) || (lua_istable(L, 3) && lua_rawlen(L, 3) > 0);
  if (has_second) tests[1] = take_test(&call);
  call.next += !has_second && lua_isnil(L, 3);
  const int count = 1 + has_second;
  const gp_options *options =
      take_options(&call, ALLOW(COMPACTING, .results = count + 1, .counts = count + 1));
  for (int k = 0; k < count; k++) tests[k] = or_flags(&call, tests[k], 2 + k);
  return give(&call, gp_partition(context, x, tests, count, options));
}

static int run_offsets(lua_State *L, gp_context *context) {
  arguments call = start(L, context);
  gp_node *keys = take_view(&call);
  const gp_option_rules rules = ALLOW(COMPACTING | GP_OPTION(equal) | GP_OPTION(type));
  return give(&call, gp_run_offsets(context, keys, take_options(&call, rules)));
}

// A view is taken at once; a Lua array or a number waits for the options to show the device.
static gp_node *take_offsets(arguments *call) {
  if (lua_type(call->L, call->next) != LUA_TNUMBER) return take_view_unless_array(call);
  call->next++;
  return NULL;
}

// Segments of one length end at the count of `x`, which it may have yet to take from an option.
static gp_node *or_offsets(const arguments *call, gp_node *offsets, gp_node *x,
                           const gp_node *out) {
  const gp_node *const matched[] = {out, call->options.values, call->options.by};
  for (int k = 0; k < GP_COUNT_OF(matched); k++) x = gp_counted_by(call->context, x, matched[k]);
  call->context->call->subject = "offsets";
  if (!offsets) offsets = gp_check_offsets(call->L, call->context, 2, x);
  call->context->call->subject = NULL;
  return offsets;
}

static int segmented_fold(lua_State *L, gp_context *context, bool scans) {
  arguments call = start(L, context);
  gp_node *x = take_view(&call), *offsets = take_offsets(&call);
  const gp_operator *op = take_combiner(&call);
  const gp_options *options = take_fold_options(&call, ALLOW(scans ? SCANNING : FOLDING), x, op,
                                                scans ? GP_SCAN_WIDTH : GP_REDUCE_WIDTH);
  offsets = or_offsets(&call, offsets, x, scans ? options->out[0] : NULL);
  return give(&call,
              (scans ? gp_segmented_scan : gp_segmented_reduce)(context, x, offsets, op, options));
}

static int segmented_reduce(lua_State *L, gp_context *context) {
  return segmented_fold(L, context, false);
}
static int segmented_scan(lua_State *L, gp_context *context) {
  return segmented_fold(L, context, true);
}

static int segmented_sort(lua_State *L, gp_context *context) {
  arguments call = start(L, context);
  gp_node *x = take_view(&call), *offsets = take_offsets(&call);
  const int results = 1 + has_option(&call, "values");
  const gp_options *options =
      take_options(&call, ALLOW(SORTING | GP_OPTION(values), .results = results, .items = x));
  offsets = or_offsets(&call, offsets, x, options->out[0]);
  return give(&call, gp_segmented_sort(context, x, offsets, options));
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

static int search(lua_State *L, gp_context *context, bool upper) {
  arguments call = start(L, context);
  gp_node *sorted = take_view(&call), *needles = take_view_unless_array(&call);
  const gp_options *options = take_options(&call, ALLOW(ORDERING | POSITIONS));
  return give(&call,
              gp_search(context, sorted, or_needles(&call, needles, sorted), upper, options));
}

static int lower_bound(lua_State *L, gp_context *context) { return search(L, context, false); }
static int upper_bound(lua_State *L, gp_context *context) { return search(L, context, true); }

static int histogram(lua_State *L, gp_context *context) {
  arguments call = start(L, context);
  gp_node *x = take_view(&call);
  return give(&call, gp_histogram(context, x, x, take_options(&call, ALLOW(BINNING))));
}

static int topk(lua_State *L, gp_context *context) {
  arguments call = start(L, context);
  gp_node *x = take_view(&call);
  const int64_t k = gp_check_integer(L, context, call.next++, "k");
  if (k < 0) GP_REFUSE(L, context, "k must not be negative, but is %lld", (long long)k);
  const gp_option_rules rules =
      ALLOW(COMPACTING | POSITIONS | GP_OPTION(smallest) | GP_OPTION(by) | GP_OPTION(offsets),
            .results = 2 + has_option(&call, "offsets"), .items = x);
  const gp_options *options = take_options(&call, rules);
  if (!options->offsets && (options->count[0] || options->needed[0]))
    GP_REFUSE(L, context,
              "count and needed apply only with offsets; without, k decides the length");
  return give(&call, (options->offsets ? gp_segmented_topk : gp_topk)(context, x, k, options));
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
  const bool is_grid = lua_istable(L, 1);
  const gp_grid grid = is_grid ? gp_check_grid(L, context, 1) : (gp_grid){0};
  const gp_node *over = gp_is_view(L, 1)
                            ? gp_check_view(L, context, 1, 0)
                            : gp_discard(context, &gp_bool,
                                         is_grid ? grid.sizes[0] * grid.sizes[1] * grid.sizes[2]
                                                 : gp_check_length(L, context, 1, "n"));
  const gp_operator *op = gp_check_operator(L, context, 2);
  gp_choose_device(L, context);
  gp_each(context, over,
          is_grid ? gp_grid_statements(context, op, grid) : gp_statements(context, op));
  return 0;
}

const gp_binding gp_primitive_bindings[] = {
    METHOD(scan),
    METHOD(scan_by_key),
    METHOD(sort),
    METHOD(sort_by_key),
    METHOD(argsort),
    METHOD(unique),
    METHOD(unique_by_key),
    METHOD(run_lengths),
    METHOD(run_offsets),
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
