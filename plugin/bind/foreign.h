// Foreign memory in Lua: what scripts' functions share with those of gpuprim.h.
#pragma once

#include "bind/call.h"
#include "foreign/wrap.h"

// A light userdata, or a pointer of LuaJIT's FFI.
void *gp_check_pointer(lua_State *L, gp_context *context, int index);
// Pushes a buffer, on the call's device if it has one and else where the items live. The owner is
// taken over only if this returns.
void gp_push_foreign(lua_State *L, gp_context *context, gp_foreign *items, gp_owner owner);
int gp_bind_from_dlpack(lua_State *L, gp_context *context);
int gp_bind_dlpack(lua_State *L, gp_context *context);

// Keeps the `count` values on top of the stack alive, and pops them, until the owner is released.
gp_owner gp_anchor(lua_State *L, gp_context *context, int count);
