// What a Lua state does while one of its calls waits for the compiler.
#pragma once

#include "bind/call.h"

// A context's `keep_waiting`.
void gp_keep_waiting(gp_context *context);
// After a call that has waited.
void gp_end_waiting(lua_State *L);
// See lua/gpuprim/internal.lua.
int gp_bind_watch_compiles(lua_State *L, gp_context *context);
int gp_bind_catch_interrupt(lua_State *L, gp_context *context);
int gp_bind_was_interrupted(lua_State *L, gp_context *context);
