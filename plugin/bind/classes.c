#include "bind/classes.h"

// A method is found without entering a call.
static int index_handle(lua_State *L) {
  lua_settop(L, 2);
  lua_pushvalue(L, 2);
  if (lua_rawget(L, lua_upvalueindex(3)) != LUA_TNIL) return 1;
  lua_pop(L, 1);
  return gp_enter(L);
}

void gp_new_class(lua_State *L, gp_context *context, const char *tag, const gp_class *members) {
  gp_new_handle_type(L, tag);
  gp_set_binding(L, context, "__tostring", members->show);
  if (members->read_field) {
    lua_pushlightuserdata(L, context);
    lua_pushlightuserdata(L, (void *)members->read_field);
  }
  lua_newtable(L);
  gp_set_bindings(L, context, members->methods);
  if (members->read_field) lua_pushcclosure(L, index_handle, 3);
  lua_setfield(L, -2, "__index");
}

void *gp_check_self(lua_State *L, gp_context *context, const char *tag) {
  const gp_handle *handle = gp_to_handle(L, 1, tag);
  if (!handle)
    GP_REFUSE(L, context, "expected a %s, not %s; call methods with ':'", tag, gp_describe(L, 1));
  if (!handle->object) gp_fail(context, GP_STATE, "a %s is used after it was freed", tag);
  void *object = gp_hold(context, handle->object);
  gp_check(L, context);
  return object;
}
