// Lua values that own borrowed memory.
#include "bind/foreign.h"

static const char keeper_key = 0, anchor_metatable = 0;

// External memory ends where no Lua is running, or none may be. So the table of anchors lies on
// the stack of a thread of its own, from which one can be removed with no allocation and no error.
typedef struct anchor {
  lua_State *keeper; // NULL once it has been let go
  gp_device *device;
} anchor;

static void let_go(void *opaque) {
  anchor *self = opaque;
  lua_pushnil(self->keeper);
  lua_rawsetp(self->keeper, 1, self);
  self->keeper = NULL;
}

// One that still holds is finalized only by lua_close, and then before its owner, which is older
// and may free the memory.
static int finish_work(lua_State *L) {
  const anchor *self = lua_touserdata(L, 1);
  if (self->keeper) self->device->backend->drain(self->device);
  return 0;
}

static lua_State *find_keeper(lua_State *L) {
  if (lua_rawgetp(L, LUA_REGISTRYINDEX, &keeper_key) == LUA_TNIL) {
    lua_pop(L, 1);
    lua_newtable(L);
    lua_pushcfunction(L, finish_work);
    lua_setfield(L, -2, "__gc");
    lua_rawsetp(L, LUA_REGISTRYINDEX, &anchor_metatable);
    lua_State *keeper = lua_newthread(L);
    lua_newtable(L);
    lua_xmove(L, keeper, 1);
    lua_pushvalue(L, -1);
    lua_rawsetp(L, LUA_REGISTRYINDEX, &keeper_key);
  }
  lua_State *keeper = lua_tothread(L, -1);
  lua_pop(L, 1);
  return keeper;
}

gp_owner gp_anchor(lua_State *L, gp_context *context, int count) {
  lua_State *keeper = find_keeper(L);
  anchor *self = lua_newuserdatauv(L, sizeof *self, 0);
  *self = (anchor){NULL, context->call->device};
  lua_rawgetp(L, LUA_REGISTRYINDEX, &anchor_metatable);
  lua_setmetatable(L, -2);
  lua_createtable(L, count + 1, 0);
  lua_insert(L, -count - 2);
  for (int k = count + 1; k > 0; k--) lua_rawseti(L, -k - 1, k);

  lua_pushvalue(keeper, 1);
  lua_xmove(keeper, L, 1);
  lua_insert(L, -2);
  lua_rawsetp(L, -2, self);
  lua_pop(L, 1);
  self->keeper = keeper;
  return (gp_owner){.release = let_go, .closure = self, .is_anchor = true};
}
