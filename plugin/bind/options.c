#include "bind/options.h"

#include "bind/devices.h"
#include "bind/handles.h"
#include "bind/items.h"
#include "bind/operators.h"
#include "bind/types.h"
#include "bind/views.h"
#include "expr/names.h"
#include "prim/offsets.h"

#include <math.h>
#include <string.h>

#define GP_NAME(name) #name,
static const char *const option_names[] = {GP_OPTIONS(GP_NAME)};
#undef GP_NAME

static _Noreturn void refuse_key(lua_State *L, gp_context *context, const char *key,
                                 const char *const *names) {
  gp_spelling spelling = {.word = key};
  for (; *names; names++) gp_spelling_offer(&spelling, *names);
  GP_REFUSE(L, context, "unknown option '%.80s'; %s", key,
            gp_spelling_advice(&spelling, "options"));
}

// A table with a metatable may inherit any option.
static unsigned with_inherited(lua_State *L, int index, unsigned given) {
  if (!lua_getmetatable(L, index)) return given;
  lua_pop(L, 1);
  return ~0U;
}

unsigned gp_check_keys(lua_State *L, gp_context *context, int index, const char *const *names,
                       int64_t positions) {
  index = lua_absindex(L, index);
  unsigned given = 0;
  for (lua_pushnil(L); lua_next(L, index); lua_pop(L, 1)) {
    if (lua_isinteger(L, -2) && 1 <= lua_tointeger(L, -2) && lua_tointeger(L, -2) <= positions)
      continue;
    if (lua_type(L, -2) != LUA_TSTRING)
      GP_REFUSE(L, context, "options have names, but one key is %s", gp_describe(L, -2));
    size_t length = 0;
    const char *key = lua_tolstring(L, -2, &length);
    int k = 0;
    while (names[k] && !gp_spells(names[k], key, length)) k++;
    if (!names[k]) refuse_key(L, context, key, names);
    given |= 1U << k;
  }
  return with_inherited(L, index, given);
}

static bool has_options(lua_State *L, gp_context *context, int index, const char *const *names) {
  if (lua_isnoneornil(L, index)) return false;
  if (!lua_istable(L, index))
    GP_REFUSE(L, context, "argument %d must be a table of options, not %s", index,
              gp_describe(L, index));
  gp_check_keys(L, context, index, names, 0);
  return true;
}

void gp_push_named_options(lua_State *L, gp_context *context, int index, const char *const *names) {
  const bool given = has_options(L, context, index, names);
  for (; *names; names++) {
    if (given)
      lua_getfield(L, index, *names);
    else
      lua_pushnil(L);
  }
}

bool gp_check_boolean(lua_State *L, gp_context *context, int index, const char *what) {
  if (!lua_isboolean(L, index))
    GP_REFUSE(L, context, "%s must be true or false, not %s", what, gp_describe(L, index));
  return lua_toboolean(L, index);
}

// Each reader takes the value on top of the stack.

static void read_views(lua_State *L, gp_context *context, const char *name, int count,
                       unsigned uses, gp_node **views) {
  if (count <= 1) {
    views[0] = gp_check_view(L, context, -1, uses);
    return;
  }
  if (!lua_istable(L, -1) || lua_rawlen(L, -1) != (size_t)count)
    GP_REFUSE(L, context, "the call has %d results, so %s must be a list of %d, not %s", count,
              name, count, gp_describe(L, -1));
  for (int k = 0; k < count; k++) {
    lua_rawgeti(L, -1, k + 1);
    views[k] = gp_check_view(L, context, -1, uses);
    lua_pop(L, 1);
  }
}

// Pushes the two.
static void open_pair(lua_State *L, gp_context *context, const char *name) {
  if (!lua_istable(L, -1) || lua_rawlen(L, -1) != 2)
    GP_REFUSE(L, context, "%s must be { lo, hi }, not %s", name, gp_describe(L, -1));
  lua_rawgeti(L, -1, 1);
  lua_rawgeti(L, -2, 2);
}

static gp_bound check_bound(lua_State *L, gp_context *context, int index) {
  if (lua_type(L, index) != LUA_TNUMBER)
    GP_REFUSE(L, context, "range must hold numbers, not %s", gp_describe(L, index));
  gp_bound bound = {.real = lua_tonumber(L, index)};
  bound.is_whole = bound.real == floor(bound.real) && fabs(bound.real) <= 0x1p96;
  if (gp_is_wrapped_unsigned(L, index))
    bound.whole = (uint64_t)lua_tointeger(L, index);
  else if (lua_isinteger(L, index))
    bound.whole = lua_tointeger(L, index);
  else if (bound.is_whole)
    bound.whole = (gp_wide_integer)bound.real;
  return bound;
}

static gp_node *check_column(lua_State *L, gp_context *context, const gp_option_rules *rules) {
  return lua_type(L, -1) == LUA_TSTRING ? gp_check_field(L, context, rules->items, -1, 0)
                                        : gp_check_view(L, context, -1, GP_READABLE);
}

static void read_by(lua_State *L, gp_context *context, const gp_option_rules *rules,
                    gp_options *options) {
  if (!lua_istable(L, -1)) {
    options->by = check_column(L, context, rules);
    return;
  }
  const int64_t count = (int64_t)lua_rawlen(L, -1);
  if (count < 1 || count > GP_MAX_BY_COLUMNS)
    GP_REFUSE(L, context,
              "a list takes from 1 to %d field names or columns, as in { \"x\", \"y\" }",
              GP_MAX_BY_COLUMNS);
  gp_check_keys(L, context, -1, (const char *[]){NULL}, count);
  options->by_columns = (int)count;
  for (int k = (int)count; k > 0; k--) {
    lua_rawgeti(L, -1, k);
    if (lua_type(L, -1) != LUA_TSTRING && lua_type(L, -1) != LUA_TUSERDATA)
      GP_REFUSE(L, context, "a list holds field names or columns, not %s; make keys a buffer first",
                gp_describe(L, -1));
    gp_node *column = check_column(L, context, rules);
    if (options->by) gp_match(context, &column, &options->by);
    options->by = options->by ? gp_zip_pair(context, column, options->by) : column;
    lua_pop(L, 1);
  }
}

static void read_descending(lua_State *L, gp_context *context, gp_options *options) {
  if (!lua_istable(L, -1) || !options->by_columns) {
    options->descending = gp_check_boolean(L, context, -1, "descending");
    return;
  }
  if ((int64_t)lua_rawlen(L, -1) != options->by_columns)
    GP_REFUSE(L, context, "descending must be true, false, or a list of %d to match by",
              options->by_columns);
  for (int k = 0; k < options->by_columns; k++) {
    lua_rawgeti(L, -1, k + 1);
    const bool descends = gp_check_boolean(L, context, -1, "each of descending");
    if (k == 0) options->descending = descends;
    options->reversed |= (unsigned)(descends != options->descending) << k;
    lua_pop(L, 1);
  }
}

gp_node *gp_check_offsets(lua_State *L, gp_context *context, int index, const gp_node *x) {
  if (lua_type(L, index) != LUA_TNUMBER) return gp_check_view_or_array(L, context, index, &gp_i64);
  const int64_t size = gp_check_length(L, context, index, "a segment's length");
  if (size == 0) GP_REFUSE(L, context, "a segment's length must be at least 1");
  gp_choose_device(L, context);
  return gp_even_offsets(context, x, size);
}

static void read_counts(lua_State *L, gp_context *context, const char *name, int count,
                        gp_node **views) {
  read_views(L, context, name, count, 0, views);
  for (int k = 0; k < gp_max(count, 1); k++) gp_check_count(context, views[k]);
}

static gp_node *check_init_item(lua_State *L, gp_context *context) {
  gp_node *view = gp_check_view(L, context, -1, GP_READABLE);
  if (view->length != 1 || view->count)
    GP_REFUSE(L, context, "it must be a value or a one-item buffer, not %s%lld items",
              view->count ? "up to " : "", (long long)view->length);
  return view;
}

// A Lua array of integers gives sums of integers, and any other one sums of floats.
static gp_node *check_weights(lua_State *L, gp_context *context) {
  const gp_type *type = lua_istable(L, -1) ? &gp_i64 : NULL;
  for (int64_t k = 1; type && k <= (int64_t)lua_rawlen(L, -1); k++, lua_pop(L, 1))
    if (lua_rawgeti(L, -1, k) == LUA_TNUMBER && !lua_isinteger(L, -1)) type = &gp_f64;
  return gp_check_view_or_array(L, context, -1, type);
}

static void read_option(lua_State *L, gp_context *context, int option, const gp_option_rules *rules,
                        gp_options *options) {
  const char *name = option_names[option];
  switch (option) {
  case GP_OPTION_INDEX_out: // a call that takes a device can write to another
    read_views(L, context, name, rules->results,
               GP_WRITABLE | (rules->allowed & GP_OPTION(device) ? GP_ANY_DEVICE : 0),
               options->out);
    break;
  case GP_OPTION_INDEX_count: read_counts(L, context, name, rules->counts, options->count); break;
  case GP_OPTION_INDEX_needed: read_counts(L, context, name, rules->counts, options->needed); break;
  case GP_OPTION_INDEX_init:
    if (gp_is_view(L, -1)) options->init_item = check_init_item(L, context);
    break;
  case GP_OPTION_INDEX_exact: options->exact = gp_check_boolean(L, context, -1, name); break;
  case GP_OPTION_INDEX_ranks: options->ranks = gp_check_boolean(L, context, -1, name); break;
  case GP_OPTION_INDEX_ddof:
    options->ddof = lua_tonumber(L, -1);
    if (lua_type(L, -1) != LUA_TNUMBER || !(options->ddof >= 0))
      GP_REFUSE(L, context, "ddof must be a number from 0 up, not %s", gp_describe(L, -1));
    break;
  case GP_OPTION_INDEX_weights: options->weights = check_weights(L, context); break;
  case GP_OPTION_INDEX_offsets:
    options->offsets =
        gp_check_offsets(L, context, -1, gp_counted_by(context, rules->items, options->by));
    break;
  case GP_OPTION_INDEX_values: options->values = gp_check_view(L, context, -1, GP_READABLE); break;
  case GP_OPTION_INDEX_by: read_by(L, context, rules, options); break;
  case GP_OPTION_INDEX_less: options->less = gp_check_operator(L, context, -1); break;
  case GP_OPTION_INDEX_equal: options->equal = gp_check_operator(L, context, -1); break;
  case GP_OPTION_INDEX_device: options->device = gp_check_device(L, context, -1); break;
  case GP_OPTION_INDEX_type: options->type = gp_check_type(L, context, -1); break;
  case GP_OPTION_INDEX_exclusive:
    options->exclusive = gp_check_boolean(L, context, -1, name);
    break;
  case GP_OPTION_INDEX_descending: read_descending(L, context, options); break;
  case GP_OPTION_INDEX_smallest: options->smallest = gp_check_boolean(L, context, -1, name); break;
  case GP_OPTION_INDEX_base:
    options->base = gp_check_integer(L, context, -1, name);
    if (options->base >> 1)
      GP_REFUSE(L, context, "base must be 0 or 1, not %lld", (long long)options->base);
    break;
  case GP_OPTION_INDEX_bits:
    open_pair(L, context, name);
    options->has_bits = true;
    for (int k = 0; k < 2; k++)
      options->bits[k] = gp_check_integer(L, context, k - 2, "each of bits");
    break;
  case GP_OPTION_INDEX_bins: options->bins = gp_check_integer(L, context, -1, name); break;
  case GP_OPTION_INDEX_range:
    open_pair(L, context, name);
    options->has_range = true;
    for (int k = 0; k < 2; k++) options->range[k] = check_bound(L, context, k - 2);
    break;
  case GP_OPTION_INDEX_edges: options->edges = gp_check_view_or_array(L, context, -1, NULL); break;
  default: break;
  }
}

enum {
  NAMES_ITSELF = GP_OPTION(exclusive) | GP_OPTION(descending) | GP_OPTION(smallest) |
                 GP_OPTION(base) | GP_OPTION(bits) | GP_OPTION(bins) | GP_OPTION(range) |
                 GP_OPTION(exact) | GP_OPTION(ranks) | GP_OPTION(ddof),
};

static int find_option(lua_State *L, int key, unsigned allowed) {
  size_t length = 0;
  const char *word = lua_type(L, key) == LUA_TSTRING ? lua_tolstring(L, key, &length) : "";
  for (; allowed; allowed &= allowed - 1)
    if (gp_spells(option_names[__builtin_ctz(allowed)], word, length))
      return __builtin_ctz(allowed);
  return -1;
}

static _Noreturn void refuse_options(lua_State *L, gp_context *context, int index,
                                     unsigned allowed) {
  const char *names[GP_OPTION_COUNT + 1] = {0};
  for (int count = 0; allowed; allowed &= allowed - 1)
    names[count++] = option_names[__builtin_ctz(allowed)];
  has_options(L, context, index, names);
  gp_leave(L);
}

// One pass over the keys spares a call from looking up every option that it might have had.
static unsigned given_options(lua_State *L, gp_context *context, int index, unsigned allowed) {
  if (lua_isnil(L, index)) return 0;
  if (!lua_istable(L, index)) refuse_options(L, context, index, allowed);
  unsigned given = 0;
  for (lua_pushnil(L); lua_next(L, index); lua_pop(L, 1)) {
    const int option = find_option(L, -2, allowed);
    if (option < 0) refuse_options(L, context, index, allowed);
    given |= 1U << option;
  }
  return with_inherited(L, index, given) & allowed;
}

gp_options gp_read_options(lua_State *L, gp_context *context, int index, gp_option_rules rules) {
  gp_options options = {.base = 1};
  gp_check_no_more(L, context, index);
  lua_settop(L, index);
  for (unsigned given = given_options(L, context, index, rules.allowed); given;
       given &= given - 1) {
    const int option = __builtin_ctz(given);
    context->call->subject = NAMES_ITSELF >> option & 1 ? NULL : option_names[option];
    if (lua_getfield(L, index, option_names[option]) != LUA_TNIL)
      read_option(L, context, option, &rules, &options);
    lua_settop(L, index);
  }
  context->call->subject = NULL;
  gp_check(L, context);
  return options;
}

void gp_read_init(lua_State *L, gp_context *context, int index, const gp_type *type,
                  gp_options *options) {
  if (!options->init_item && lua_istable(L, index) && lua_getfield(L, index, "init") != LUA_TNIL)
    options->init = gp_check_value(L, context, -1, type, "init");
}

int gp_push_results(lua_State *L, gp_context *context, int index, const gp_options *options,
                    gp_results results) {
  gp_check(L, context);
  int count = 0;
  for (; count < GP_MAX_RESULTS && results.views[count]; count++) {
    if (results.views[count] != options->out[count]) {
      gp_push_view(L, context, results.views[count], !options->out[count]);
    } else if (lua_getfield(L, index, "out") == LUA_TTABLE) {
      lua_rawgeti(L, -1, count + 1);
      lua_remove(L, -2);
    }
  }
  return count;
}
