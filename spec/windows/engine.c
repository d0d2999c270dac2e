// The least of engines around libgpuprim.a.
#include <gpuprim.h>
#include <lauxlib.h>
#include <lualib.h>
#include <stdio.h>

int gp_fail; // one of the library's inner names, which must not clash

int main(void) {
  int32_t items[] = {3, 1, 2};
  lua_State *L = luaL_newstate();
  luaL_openlibs(L);
  if (gpuprim_open(L) || luaL_loadstring(L, "local x = ...; x:scan { out = x }") ||
      gpuprim_push_buffer(
          L, &(gpuprim_buffer){.data = items, .length = 3, .type = "i32", .device = "cpu"}) ||
      lua_pcall(L, 1, 0, 0))
    return puts(lua_tostring(L, -1)), 1;
  lua_close(L);
  return items[0] != 3 || items[1] != 4 || items[2] != 6;
}
