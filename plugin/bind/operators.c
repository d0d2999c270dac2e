#include "bind/operators.h"

#include "bind/functions.h"
#include "bind/handles.h"
#include "bind/items.h"
#include "bind/types.h"

enum { RECENT_SOURCES = 64 };

static const char source_tag[] = "gpuprim source";
static const char lexed_sources = 0; // by their text, whose hash Lua already knows
static const char recent_sources = 0;

// Keeps the source on top of the stack, until many more have been lexed. Nothing else may hold it
// between calls, and each collection would then have it lexed again.
static void keep_for_a_while(lua_State *L, gp_module *module) {
  lua_rawgetp(L, LUA_REGISTRYINDEX, &recent_sources);
  lua_pushvalue(L, -2);
  lua_rawseti(L, -2, module->sources_lexed++ % RECENT_SOURCES + 1);
  lua_pop(L, 1);
}

const gp_source *gp_check_source(lua_State *L, gp_context *context, int index) {
  index = lua_absindex(L, index);
  if (lua_type(L, index) != LUA_TSTRING)
    GP_REFUSE(L, context,
              "an operator is a name, C++ source in a string, such as \"a + b\", or a function by "
              "itself, not %s",
              gp_describe(L, index));
  gp_push_weak_table(L, &lexed_sources);
  lua_pushvalue(L, index);
  lua_rawget(L, -2);
  const gp_handle *handle = lua_touserdata(L, -1);
  const gp_source *source = handle ? gp_hold(context, handle->object) : NULL;
  if (!source) {
    source = gp_source_new(context, lua_tostring(L, index), lua_rawlen(L, index));
    lua_pushvalue(L, index);
    gp_push_handle(L, context, source_tag, source);
    keep_for_a_while(L, (gp_module *)context);
    lua_rawset(L, -4);
  }
  lua_pop(L, 2);
  gp_check(L, context);
  return source;
}

gp_node *gp_check_parameter(lua_State *L, gp_context *context, const char *name) {
  if (lua_isboolean(L, -1)) return gp_check_value(L, context, -1, &gp_bool, name);
  if (gp_is_wrapped_unsigned(L, -1)) return gp_check_value(L, context, -1, &gp_u64, name);
  if (lua_type(L, -1) == LUA_TNUMBER) {
    gp_node *value = gp_check_value(L, context, -1, lua_isinteger(L, -1) ? &gp_i64 : &gp_f64, name);
    if (value->type == &gp_f64) value->may_turn_whole = LUA_VERSION_NUM < 504;
    return value;
  }
  if (!gp_is_view(L, -1)) {
    gp_node *typed = gp_to_typed_value(L, -1);
    if (typed) return typed;
    GP_REFUSE(L, context,
              "the parameter '%.80s' is %s; it must be a number, a boolean, a typed value, a "
              "buffer or a view",
              name, gp_describe(L, -1));
  }
  gp_node *view = gp_check_view(L, context, -1, GP_READABLE);
  return gp_is_buffer(view) ? view : gp_view_parameter(context, view);
}

static int count_parameters(lua_State *L, gp_context *context, int table, int64_t sources) {
  int count = 0;
  for (lua_pushnil(L); lua_next(L, table); lua_pop(L, 1)) {
    if (lua_type(L, -2) == LUA_TSTRING)
      count++;
    else if (!lua_isinteger(L, -2) || lua_tointeger(L, -2) < 1 || lua_tointeger(L, -2) > sources)
      GP_REFUSE(L, context,
                "an operator's table holds source, helpers and named parameters, but one key is %s",
                gp_describe(L, -2));
  }
  return count;
}

static const gp_operator *check_table(lua_State *L, gp_context *context, int table) {
  const int sources = (int)gp_min((int64_t)lua_rawlen(L, table), 1 << 20);
  const int parameters = count_parameters(L, context, table, sources);
  lua_rawgeti(L, table, 1);
  if (sources == 0 || (sources == 1 && parameters == 0)) {
    if (lua_istable(L, -1)) gp_check_source(L, context, -1);
    const gp_operator *plain = gp_check_operator(L, context, -1);
    lua_pop(L, 1);
    return plain;
  }
  lua_pop(L, 1);

  gp_operator *op = gp_operator_new(context, sources, parameters);
  gp_check(L, context);
  for (int k = 1; k <= sources; k++) {
    lua_rawgeti(L, table, k);
    if (k > 1 && lua_type(L, -1) != LUA_TSTRING && gp_is_type(L, -1))
      gp_operator_add_type(op, gp_check_type(L, context, -1));
    else
      gp_operator_add_source(context, op, gp_check_source(L, context, -1));
    lua_pop(L, 1);
  }
  for (lua_pushnil(L); lua_next(L, table); lua_pop(L, 1)) {
    if (lua_type(L, -2) != LUA_TSTRING || op->parameter_count == parameters) continue;
    const char *name = lua_tostring(L, -2);
    gp_operator_add_parameter(context, op, name, lua_rawlen(L, -2),
                              gp_check_parameter(L, context, name), false);
    gp_check(L, context);
  }
  gp_operator_finish(op);
  gp_count_parameters(L, context, parameters);
  return op;
}

bool gp_is_operator(lua_State *L, int index) {
  int type = lua_type(L, index);
  if (type == LUA_TTABLE) {
    type = lua_rawgeti(L, index, 1);
    lua_pop(L, 1);
  }
  return type == LUA_TSTRING || type == LUA_TFUNCTION;
}

const gp_operator *gp_check_operator(lua_State *L, gp_context *context, int index) {
  index = lua_absindex(L, index);
  if (lua_istable(L, index)) return check_table(L, context, index);
  if (lua_isfunction(L, index)) return gp_check_lua_operator(L, context, index);
  const gp_operator *named = lua_type(L, index) == LUA_TSTRING
                                 ? gp_operator_called(lua_tostring(L, index), lua_rawlen(L, index))
                                 : NULL;
  if (named) return named;
  const gp_source *source = gp_check_source(L, context, index);
  gp_operator *op = gp_operator_new(context, 1, 0);
  gp_check(L, context);
  gp_operator_add_source(context, op, source);
  gp_operator_finish(op);
  return op;
}

void gp_open_operators(lua_State *L) {
  gp_new_handle_type(L, source_tag);
  lua_pop(L, 1);
  lua_createtable(L, RECENT_SOURCES, 0);
  lua_rawsetp(L, LUA_REGISTRYINDEX, &recent_sources);
}
