#include "bind/views.h"

#include "bind/bindings.h"
#include "bind/handles.h"
#include "bind/items.h"
#include "bind/operators.h"
#include "bind/options.h"
#include "bind/types.h"
#include "expr/number.h"
#include "prim/concat.h"

#include <math.h>
#include <string.h>

int gp_return_view(lua_State *L, gp_context *context, const gp_node *view) {
  gp_check_view_limits(context, view);
  gp_push_view(L, context, view, false);
  return 1;
}

static _Noreturn void refuse_long_range(lua_State *L, gp_context *context) {
  GP_REFUSE(L, context, "the range has too many items; the limit on length is 2^48");
}

static bool is_whole(double number) { return fabs(number) <= 0x1p63 && number == floor(number); }

// What an end of a range may have lost to rounding: a few operations' worth. A large one has few
// bits to spare, so it is allowed only the half unit that it lost on its way from decimals.
static double rounding_of(double end) {
  return is_whole(end) ? 0 : fabs(end) < 0x1p32 ? 0x1p-51 * fabs(end) : ldexp(1, ilogb(end) - 53);
}

static gp_node *real_range(lua_State *L, gp_context *context, const gp_type *type) {
  double bounds[3];
  for (int k = 0; k < 3; k++) {
    bounds[k] = lua_tonumber(L, k + 1);
    if (lua_type(L, k + 1) != LUA_TNUMBER || !isfinite(bounds[k]))
      GP_REFUSE(L, context, "first, last and step must be finite numbers, not %s",
                gp_describe(L, k + 1));
  }
  const double first = bounds[0], last = bounds[1], step = bounds[2];
  // `last` counts as reached when only rounding keeps it away, as in 0 to 0.3 by 0.1.
  const double doubt =
      rounding_of(first) + rounding_of(last) + (is_whole(step) ? 0 : 0x1p-51 * fabs(last - first));
  const double steps = floor((last - first) / step + fmin(doubt / fabs(step), 0.25));
  if (steps >= (double)GP_MAX_LENGTH) refuse_long_range(L, context);
  return gp_float_range(context, type, first, last, step, steps < 0 ? 0 : (int64_t)steps + 1);
}

static gp_node *whole_range(lua_State *L, gp_context *context, const gp_type *type) {
  const int64_t first = gp_check_integer(L, context, 1, "first, unless type is a float,");
  const int64_t step = gp_check_integer(L, context, 3, "step, unless type is a float,");
  if (lua_type(L, 2) == LUA_TNUMBER && fabs(lua_tonumber(L, 2)) > 0x1p63)
    refuse_long_range(L, context);
  const int64_t last = gp_check_integer(L, context, 2, "last, unless type is a float,");
  if (step > 0 ? last < first : last > first) return gp_range(context, type, 0, 1, 0);
  const uint64_t distance =
      step > 0 ? (uint64_t)last - (uint64_t)first : (uint64_t)first - (uint64_t)last;
  const uint64_t steps = distance / (step > 0 ? (uint64_t)step : 0 - (uint64_t)step);
  if (steps >= (uint64_t)GP_MAX_LENGTH) refuse_long_range(L, context);
  const int64_t final = (int64_t)((uint64_t)first + steps * (uint64_t)step);
  if (!gp_holds(type, first) || !gp_holds(type, final))
    GP_REFUSE(L, context, "%s cannot hold the range from %lld to %lld", type->name,
              (long long)first, (long long) final);
  return gp_range(context, type, (uint64_t)first, (uint64_t)step, (int64_t)steps + 1);
}

static int range(lua_State *L, gp_context *context) {
  if (lua_istable(L, 3)) {
    lua_pushnil(L);
    lua_insert(L, 3);
  }
  const gp_type *type =
      gp_read_options(L, context, 4, (gp_option_rules){.allowed = GP_OPTION(type)}).type;
  if (lua_isnil(L, 3)) {
    lua_pushinteger(L, 1);
    lua_replace(L, 3);
  }
  if (lua_type(L, 3) == LUA_TNUMBER && lua_tonumber(L, 3) == 0)
    GP_REFUSE(L, context, "step must not be 0");
  if (!type) type = &gp_i64;
  if (type->kind != GP_FLOAT && !gp_is_integer(type))
    GP_REFUSE(L, context, "a range has integers or floats, not %s", type->name);
  return gp_return_view(L, context,
                        type->kind == GP_FLOAT ? real_range(L, context, type)
                                               : whole_range(L, context, type));
}

static int constant(lua_State *L, gp_context *context) {
  gp_check_no_more(L, context, 3);
  const gp_node *value = gp_check_value(L, context, 2, gp_check_type(L, context, 1), "the value");
  return gp_return_view(L, context,
                        gp_constant(context, value->type, value->words,
                                    gp_check_length(L, context, 3, "the length")));
}

static uint64_t optional_seed(lua_State *L, gp_context *context, int index) {
  return lua_isnoneornil(L, index) ? 0 : (uint64_t)gp_check_integer(L, context, index, "the seed");
}

static int random_items(lua_State *L, gp_context *context) {
  gp_check_no_more(L, context, 3);
  const gp_type *type = gp_check_type(L, context, 1);
  if (!gp_is_number(type))
    GP_REFUSE(L, context, "random items are numbers, not %s; zip or map some into one", type->name);
  const int64_t length = gp_check_length(L, context, 2, "the length");
  return gp_return_view(L, context, gp_random(context, type, length, optional_seed(L, context, 3)));
}

static int random_normal(lua_State *L, gp_context *context) {
  gp_check_no_more(L, context, 3);
  const gp_type *type = gp_check_type(L, context, 1);
  if (type->kind != GP_FLOAT)
    GP_REFUSE(L, context, "normal items are floats, not %s; map some into that", type->name);
  const int64_t length = gp_check_length(L, context, 2, "the length");
  return gp_return_view(L, context,
                        gp_random_normal(context, type, length, optional_seed(L, context, 3)));
}

static int linspace(lua_State *L, gp_context *context) {
  const gp_type *type =
      gp_read_options(L, context, 4, (gp_option_rules){.allowed = GP_OPTION(type)}).type;
  if (!type) type = &gp_f64;
  if (type->kind != GP_FLOAT && !gp_is_integer(type))
    GP_REFUSE(L, context, "the items are integers or floats, not %s", type->name);
  double ends[2];
  for (int k = 0; k < 2; k++) {
    ends[k] = lua_tonumber(L, k + 1);
    if (lua_type(L, k + 1) != LUA_TNUMBER || !isfinite(ends[k]))
      GP_REFUSE(L, context, "first and last must be finite numbers, not %s", gp_describe(L, k + 1));
    if (type->kind == GP_FLOAT) continue;
    const bool is_held = fabs(ends[k]) < 0x1p53 && gp_holds(type, (int64_t)floor(ends[k])) &&
                         (ends[k] >= 0 || type->kind == GP_SIGNED);
    if (!is_held)
      GP_REFUSE(L, context, "%s does not fit both %s and the f64 in which items are worked out",
                gp_describe(L, k + 1), type->name);
  }
  if (!isfinite(ends[1] - ends[0])) GP_REFUSE(L, context, "last - first is too large for an f64");
  const int64_t length = gp_check_length(L, context, 3, "the length");
  return gp_return_view(L, context, gp_linspace(context, type, ends[0], ends[1], length));
}

static int concat(lua_State *L, gp_context *context) {
  const int64_t count = lua_istable(L, 1) ? (int64_t)lua_rawlen(L, 1) : 0;
  if (count == 0 || count > GP_MAX_VIEW_NODES / 2)
    GP_REFUSE(L, context,
              "expected a list of 1 to 2,048 buffers or views, as in gp.concat { a, b }");
  gp_check_no_more(L, context, 1);
  gp_check_keys(L, context, 1, (const char *[]){NULL}, count);
  gp_node **parts = gp_temporary(context, (size_t)count * sizeof(gp_node *));
  gp_check(L, context);
  for (int k = 0; k < count; k++, lua_pop(L, 1)) {
    lua_rawgeti(L, 1, k + 1);
    parts[k] = gp_check_view(L, context, -1, GP_READABLE);
  }
  return gp_return_view(L, context, gp_concat(context, parts, (int)count));
}

static int shuffle(lua_State *L, gp_context *context) {
  const int64_t length = gp_check_length(L, context, 1, "the length");
  const bool has_seed = !lua_istable(L, 2);
  const uint64_t seed = has_seed ? optional_seed(L, context, 2) : 0;
  const gp_options options = gp_read_options(
      L, context, 2 + has_seed, (gp_option_rules){.allowed = GP_OPTION(base) | GP_OPTION(type)});
  const gp_type *type = options.type ? options.type : &gp_i64;
  if (!gp_is_integer(type) || !gp_holds(type, gp_max(length - 1 + options.base, 0)))
    GP_REFUSE(L, context, "%s cannot hold positions up to %lld; use a wider integer type",
              type->name, (long long)length);
  return gp_return_view(L, context, gp_shuffle(context, type, length, seed, options.base));
}

static int discard(lua_State *L, gp_context *context) {
  gp_check_no_more(L, context, 2);
  const gp_type *type = gp_check_type(L, context, 1);
  return gp_return_view(L, context,
                        gp_discard(context, type, gp_check_length(L, context, 2, "the length")));
}

static int map(lua_State *L, gp_context *context) {
  gp_check_no_more(L, context, 3);
  if (lua_istable(L, 1)) return gp_bind_map_columns(L, context);
  gp_node *view = gp_check_view(L, context, 1, GP_READABLE);
  const bool is_named = !lua_isnoneornil(L, 3);
  const gp_type *type = is_named ? gp_check_type(L, context, 3) : view->type;
  gp_node *op = gp_function(context, gp_check_operator(L, context, 2), view->type, type, !is_named);
  return gp_return_view(L, context, gp_map(context, view, op));
}

static int onwrite(lua_State *L, gp_context *context) {
  gp_check_no_more(L, context, 3);
  gp_node *view = gp_check_view(L, context, 1, GP_WRITABLE);
  const bool is_named = !lua_isnoneornil(L, 3);
  const gp_type *type = is_named ? gp_check_type(L, context, 3) : view->type;
  gp_node *op = gp_function(context, gp_check_operator(L, context, 2), type, view->type, !is_named);
  return gp_return_view(L, context, gp_onwrite(context, view, op, type));
}

gp_node *gp_check_field(lua_State *L, gp_context *context, gp_node *view, int index,
                        int64_t element) {
  const gp_field *field =
      gp_find_field(context, view->type, gp_check_string(L, context, index, "a field's name"));
  if (!field) gp_leave(L);
  if (field->count ? element < 1 || element > field->count : element != 0)
    GP_REFUSE(L, context,
              field->count
                  ? "'%s' is an array; pick an element from 1 to %lld, as in x:field(name, 1)"
                  : "'%s' is no array, so it has no elements%.0lld",
              field->name, (long long)field->count);
  return gp_member(context, view, field->type,
                   field->offset + gp_max(element - 1, 0) * field->type->size);
}

static int field(lua_State *L, gp_context *context) {
  gp_check_no_more(L, context, 3);
  gp_node *view = gp_check_view(L, context, 1, 0);
  const int64_t element =
      lua_isnoneornil(L, 3) ? 0 : gp_check_integer(L, context, 3, "the element");
  return gp_return_view(L, context, gp_check_field(L, context, view, 2, element));
}

static int reverse(lua_State *L, gp_context *context) {
  gp_check_no_more(L, context, 1);
  return gp_return_view(L, context,
                        gp_reverse(context, gp_settle(context, gp_check_view(L, context, 1, 0))));
}

static int slice(lua_State *L, gp_context *context) {
  gp_check_no_more(L, context, 3);
  gp_node *view = gp_settle(context, gp_check_view(L, context, 1, 0));
  gp_check(L, context);
  const int64_t i = gp_check_integer(L, context, 2, "the first position");
  const int64_t j =
      lua_isnoneornil(L, 3) ? -1 : gp_check_integer(L, context, 3, "the last position");
  const int64_t first = i < 0 ? view->length + i + 1 : i, last = j < 0 ? view->length + j + 1 : j;
  if (first < 1 || last > view->length || last < first - 1)
    GP_REFUSE(L, context, "positions %lld to %lld are out of range for %lld items", (long long)i,
              (long long)j, (long long)view->length);
  return gp_return_view(L, context, gp_slice(context, view, first - 1, last - first + 1));
}

static int reinterpret(lua_State *L, gp_context *context) {
  gp_check_no_more(L, context, 2);
  gp_node *view = gp_check_view(L, context, 1, 0);
  const gp_type *type = gp_check_type(L, context, 2);
  if (type->size != view->type->size) view = gp_settle(context, view); // a count is of items
  return gp_return_view(L, context, gp_reinterpret(context, view, type));
}

static int gather(lua_State *L, gp_context *context) {
  gp_node *view = gp_check_view(L, context, 1, 0);
  const int64_t base =
      gp_read_options(L, context, 3, (gp_option_rules){.allowed = GP_OPTION(base)}).base;
  gp_node *positions = lua_istable(L, 2) ? gp_upload_items(L, context, 2, &gp_i64)
                                         : gp_check_view(L, context, 2, GP_READABLE);
  return gp_return_view(L, context, gp_gather(context, view, positions, base));
}

static int hint(lua_State *L, gp_context *context) {
  static const char *const policies[] = {
      [GP_STREAM] = "stream", [GP_KEEP] = "keep", [GP_READONLY] = "readonly"};
  gp_check_no_more(L, context, 2);
  gp_node *view = gp_check_view(L, context, 1, 0);
  const char *name = gp_check_string(L, context, 2, "the policy");
  for (gp_cache_policy policy = GP_STREAM; policy <= GP_READONLY; policy++)
    if (strcmp(name, policies[policy]) == 0)
      return gp_return_view(L, context, gp_hint(context, view, policy));
  GP_REFUSE(L, context, "the policy must be \"stream\", \"keep\" or \"readonly\", not \"%.40s\"",
            name);
}

static int first(lua_State *L, gp_context *context) {
  gp_check_no_more(L, context, 2);
  gp_node *view = gp_check_view(L, context, 1, 0);
  if (lua_type(L, 2) == LUA_TNUMBER)
    GP_REFUSE(L, context, "the count is a one-item buffer; for a number, use x:slice(1, n)");
  gp_node *count = gp_check_view(L, context, 2, 0);
  gp_check_count(context, count);
  return gp_return_view(L, context, gp_with_count(context, gp_settle(context, view), count));
}

const gp_binding gp_view_bindings[] = {
    {"range", range, false},
    {"constant", constant, false},
    {"random", random_items, false},
    {"random_normal", random_normal, false},
    {"linspace", linspace, false},
    {"concat", concat, false},
    {"shuffle", shuffle, false},
    {"discard", discard, false},
    {"zip", gp_bind_zip, false},
    {"map", map, true},
    {"onwrite", onwrite, true},
    {"field", field, true},
    {"reverse", reverse, true},
    {"slice", slice, true},
    {"gather", gather, true},
    {"hint", hint, true},
    {"first", first, true},
    {"reinterpret", reinterpret, true},
    {0},
};
