// How the bindings of primitives take their arguments, and give their results.
#pragma once

#include "bind/devices.h"
#include "bind/handles.h"
#include "bind/operators.h"
#include "bind/options.h"
#include "prim/fold.h"

enum {
  OUT = GP_OPTION(out),
  FOLDING = OUT | GP_OPTION(type) | GP_OPTION(init) | GP_OPTION(exact),
  SCANNING = FOLDING | GP_OPTION(exclusive),
  COMPACTING = OUT | GP_OPTION(count) | GP_OPTION(needed),
  ORDERING = OUT | GP_OPTION(less) | GP_OPTION(descending),
  SORTING = ORDERING | GP_OPTION(by) | GP_OPTION(bits),
  BINNING = OUT | GP_OPTION(bins) | GP_OPTION(range) | GP_OPTION(edges) | GP_OPTION(weights),
  POSITIONS = GP_OPTION(base) | GP_OPTION(type),
};

// Takes a call's arguments from left to right.
typedef struct arguments {
  lua_State *L;
  gp_context *context;
  int next; // in the end, where the options are
  gp_options options;
} arguments;

static inline arguments start(lua_State *L, gp_context *context) {
  context->call->may_defer = true;
  return (arguments){.L = L, .context = context, .next = 1};
}

static inline gp_node *take_view(arguments *call) {
  return gp_check_view(call->L, call->context, call->next++, GP_READABLE);
}

// A view is taken at once. A Lua array is uploaded once the options have shown the device.
static inline gp_node *take_view_unless_array(arguments *call) {
  if (!lua_istable(call->L, call->next)) return take_view(call);
  call->next++;
  return NULL;
}

static inline gp_node *or_array(const arguments *call, gp_node *view, int index, const char *name,
                                const gp_type *type) {
  call->context->call->subject = name;
  if (!view) view = gp_check_view_or_array(call->L, call->context, index, type);
  call->context->call->subject = NULL;
  return view;
}

// Plain numbers are compared by value, so they need not fit the sorted items' type.
static inline gp_node *or_needles(const arguments *call, gp_node *view, const gp_node *sorted) {
  const bool by_value =
      !call->options.less && gp_is_number(sorted->type) && sorted->type != &gp_u64;
  return or_array(call, view, 2, "needles", by_value ? NULL : sorted->type);
}

// Whether the table of options has that one, for where it decides how many results there are.
static inline bool has_option(const arguments *call, const char *name) {
  if (!lua_istable(call->L, call->next)) return false;
  lua_getfield(call->L, call->next, name);
  const bool is_given = lua_toboolean(call->L, -1);
  lua_pop(call->L, 1);
  return is_given;
}

static inline const gp_operator *take_operator(arguments *call) {
  return gp_check_operator(call->L, call->context, call->next++);
}

static inline const gp_operator *take_operator_or(arguments *call, const gp_operator *absent) {
  if (gp_is_operator(call->L, call->next)) return take_operator(call);
  call->next += lua_isnil(call->L, call->next);
  return absent;
}

static inline const gp_operator *take_combiner(arguments *call) {
  return take_operator_or(call, gp_named_operator(GP_SUM));
}

static inline const gp_options *take_options(arguments *call, gp_option_rules rules) {
  call->options = gp_read_options(call->L, call->context, call->next, rules);
  gp_choose_device(call->L, call->context);
  return &call->options;
}

// The totals are the last of the results.
static inline const gp_options *take_fold_options(arguments *call, gp_option_rules rules,
                                                  const gp_node *x, const gp_operator *op,
                                                  gp_widening widening) {
  const gp_node *out = take_options(call, rules)->out[gp_max(rules.results, 1) - 1];
  gp_read_init(call->L, call->context, call->next,
               gp_fold_type(x, op, &call->options, out, widening), &call->options);
  return &call->options;
}

#define ALLOW(...) ((gp_option_rules){.allowed = __VA_ARGS__})

static inline int give(const arguments *call, gp_results results) {
  return gp_push_results(call->L, call->context, call->next, &call->options, results);
}

#define METHOD(name)                                                                               \
  { #name, name, true }
