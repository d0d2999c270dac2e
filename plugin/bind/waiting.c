#include "bind/waiting.h"

#include "os/machine.h"
#include "os/process.h"

static const char watcher_key = 0;

static int do_nothing(lua_State *L) {
  (void)L;
  return 0;
}

int gp_bind_watch_compiles(lua_State *L, gp_context *context) {
  (void)context;
  lua_settop(L, 1);
  lua_rawsetp(L, LUA_REGISTRYINDEX, &watcher_key);
  return 0;
}

int gp_bind_catch_interrupt(lua_State *L, gp_context *context) {
  (void)context;
  gp_catch_interrupt(lua_toboolean(L, 1));
  return 0;
}

int gp_bind_was_interrupted(lua_State *L, gp_context *context) {
  (void)context;
  lua_pushboolean(L, gp_was_interrupted());
  return 1;
}

// An interpreter answers Ctrl-C by setting a hook, which raises an error at the next call. So some
// function is called even if no one watches.
void gp_keep_waiting(gp_context *context) {
  lua_State *L = ((gp_module *)context)->thread;
  gp_call *call = context->call;
  if (!lua_checkstack(L, 3)) return;
  if (lua_rawgetp(L, LUA_REGISTRYINDEX, &watcher_key) == LUA_TNIL) {
    lua_pop(L, 1);
    if (!lua_gethook(L)) return;
    lua_pushcfunction(L, do_nothing);
  }
  if (!call->waiting_since) call->waiting_since = gp_nanoseconds();
  lua_pushnumber(L, (lua_Number)(gp_nanoseconds() - call->waiting_since) / 1e9);
  if (lua_pcall(L, 1, 0, 0) != LUA_OK) gp_pass_error_on(L, context);
}

void gp_end_waiting(lua_State *L) {
  if (!lua_checkstack(L, 2)) return;
  if (lua_rawgetp(L, LUA_REGISTRYINDEX, &watcher_key) == LUA_TNIL ||
      lua_pcall(L, 0, 0, 0) != LUA_OK)
    lua_pop(L, 1);
}
