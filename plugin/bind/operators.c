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

gp_node *gp_check_parameter(lua_State *L, gp_context *context, int index, const char *name) {
  if (gp_is_view(L, index)) {
    gp_node *view = gp_check_view(L, context, index, GP_READABLE);
    return gp_is_buffer(view) ? view : gp_view_parameter(context, view);
  }
  if (lua_isboolean(L, index)) return gp_check_value(L, context, index, &gp_bool, name);
  if (gp_is_wrapped_unsigned(L, index)) return gp_check_value(L, context, index, &gp_u64, name);
  if (lua_type(L, index) == LUA_TNUMBER) {
    gp_node *value =
        gp_check_value(L, context, index, lua_isinteger(L, index) ? &gp_i64 : &gp_f64, name);
    if (value->type == &gp_f64) value->may_turn_whole = LUA_VERSION_NUM < 504;
    return value;
  }
  gp_node *typed = gp_to_typed_value(L, index);
  if (typed) return typed;
  GP_REFUSE(L, context,
            "the parameter '%.80s' is %s; it must be a number, a boolean, a typed value, a "
            "buffer or a view",
            name, gp_describe(L, index));
}

// Pushes the name and the value of each, as a second walk over the table would cost more. Gives how
// many there are, though it pushes none past their limit.
static int push_parameters(lua_State *L, gp_context *context, int table, int64_t sources) {
  int count = 0;
  for (lua_pushnil(L); lua_next(L, table);) {
    const bool is_named = lua_type(L, -2) == LUA_TSTRING;
    if (!is_named &&
        (!lua_isinteger(L, -2) || lua_tointeger(L, -2) < 1 || lua_tointeger(L, -2) > sources))
      GP_REFUSE(L, context,
                "an operator's table holds source, helpers and named parameters, but one key is %s",
                gp_describe(L, -2));
    if (!is_named || ++count > GP_MAX_PARAMETERS) {
      lua_pop(L, 1);
    } else if (lua_checkstack(L, LUA_MINSTACK)) {
      lua_pushvalue(L, -2);
    } else {
      gp_fail_host_memory(context);
      gp_leave(L);
    }
  }
  return count;
}

static const gp_operator *check_table(lua_State *L, gp_context *context, int table) {
  const int sources = (int)gp_min((int64_t)lua_rawlen(L, table), 1 << 20), top = lua_gettop(L);
  const int parameters = push_parameters(L, context, table, sources);
  if (sources == 0 || (sources == 1 && parameters == 0)) {
    if (lua_rawgeti(L, table, 1) == LUA_TTABLE) gp_check_source(L, context, -1);
    const gp_operator *plain = gp_check_operator(L, context, -1);
    lua_settop(L, top);
    return plain;
  }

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
  for (int key = top + 1; key < top + 2 * parameters; key += 2) {
    size_t length = 0;
    const char *name = lua_tolstring(L, key, &length);
    gp_operator_add_parameter(context, op, name, length,
                              gp_check_parameter(L, context, key + 1, name), false);
    gp_check(L, context);
  }
  lua_settop(L, top);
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
  const int type = lua_type(L, index);
  if (type == LUA_TTABLE) return check_table(L, context, index);
  if (type == LUA_TFUNCTION) return gp_check_lua_operator(L, context, index);
  const gp_operator *named =
      type == LUA_TSTRING ? gp_operator_called(lua_tostring(L, index), lua_rawlen(L, index)) : NULL;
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
