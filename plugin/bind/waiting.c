#include "bind/waiting.h"

static int do_nothing(lua_State *L) {
  (void)L;
  return 0;
}

// An interpreter answers Ctrl-C by setting a hook, which raises an error at the next call.
void gp_keep_waiting(gp_context *context) {
  lua_State *L = ((gp_module *)context)->thread;
  if (!lua_gethook(L) || !lua_checkstack(L, 2)) return;
  lua_pushcfunction(L, do_nothing);
  if (lua_pcall(L, 0, 0, 0) != LUA_OK) gp_pass_error_on(L, context);
}
