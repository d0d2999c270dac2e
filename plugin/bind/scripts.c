#include "bind/scripts.h"

#include <lualib.h>

static const char globals_key = 0;

// Calls a function with the table on top of the stack, which is popped, in place of the globals.
// What is loaded meanwhile keeps that table.
static void call_with_globals(lua_State *L, int arguments) {
  const int function = lua_gettop(L) - 1 - arguments;
  gp_push_globals(L);
  lua_insert(L, function);
  gp_set_globals(L);
  const int status = lua_pcall(L, arguments, 1, 0);
  lua_insert(L, function);
  gp_set_globals(L);
  if (status != LUA_OK) lua_error(L);
}

// The translator knows the standard functions by their identity, so it must see the real ones, even
// if a script has put others in their place.
static void add_standard_libraries(lua_State *L) {
#if LUA_VERSION_NUM >= 504
  static const luaL_Reg libraries[] = {
      {"_G", luaopen_base}, {"math", luaopen_math}, {"table", luaopen_table}, {0}};
  for (const luaL_Reg *library = libraries; library->name; library++) {
    lua_pushcfunction(L, library->func);
    lua_pushvalue(L, -2);
    call_with_globals(L, 0);
    lua_setfield(L, -2, library->name);
  }
#else
  (void)L;
#endif
}

void gp_open_scripts(lua_State *L) {
  static const char *const kept[] = {"require", "io", "math", "string", "table", NULL};
  lua_newtable(L);
  gp_push_globals(L);
  for (const char *const *name = kept; *name; name++) {
    lua_pushstring(L, *name);
    lua_rawget(L, -2);
    lua_setfield(L, -3, *name);
  }
  lua_newtable(L);
  lua_insert(L, -2);
  lua_setfield(L, -2, "__index");
  lua_setmetatable(L, -2);
  add_standard_libraries(L);
  lua_rawsetp(L, LUA_REGISTRYINDEX, &globals_key);
}

int gp_require_script(lua_State *L) {
  lua_settop(L, 1);
  lua_rawgetp(L, LUA_REGISTRYINDEX, &globals_key);
  lua_getfield(L, 2, "require");
  lua_pushvalue(L, 1);
  lua_pushvalue(L, 2);
  call_with_globals(L, 1);
  return 1;
}
