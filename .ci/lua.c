// lua SCRIPT [ARGUMENT]...: the least of a Lua interpreter, to be linked with the sanitizers.
// Preloading them into the system's Lua would hand them on to every compiler that gpuprim starts.
#include <lauxlib.h>
#include <lualib.h>
#include <stdio.h>
#include <string.h>

static int add_traceback(lua_State *L) {
  luaL_traceback(L, L, luaL_tolstring(L, 1, NULL), 1);
  return 1;
}

static void set_arg_table(lua_State *L, int argc, char **argv) {
  lua_newtable(L);
  for (int k = 0; k < argc; k++) {
    lua_pushstring(L, argv[k]);
    lua_rawseti(L, -2, k - 1);
  }
  lua_setglobal(L, "arg");
}

int main(int argc, char **argv) {
  lua_State *L = argc >= 2 ? luaL_newstate() : NULL;
  if (!L) return 2;
  luaL_openlibs(L);
  set_arg_table(L, argc, argv);
  lua_pushcfunction(L, add_traceback);
  int status = luaL_loadfile(L, strcmp(argv[1], "-") == 0 ? NULL : argv[1]);
  if (status == LUA_OK) {
    luaL_checkstack(L, argc, "too many arguments");
    for (int k = 2; k < argc; k++) lua_pushstring(L, argv[k]);
    status = lua_pcall(L, argc - 2, 0, 1);
  }
  if (status != LUA_OK) fprintf(stderr, "%s\n", lua_tostring(L, -1));
  lua_close(L);
  return status == LUA_OK ? 0 : 1;
}
