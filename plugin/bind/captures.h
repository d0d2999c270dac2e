// Reading what a Lua function captures. Every call that passes a function does it, so it is in C.
// lua/gpuprim/translate/captures.lua explains the steps that are taken.
#pragma once

#include "bind/call.h"

// Pushes the functions that the translator calls, in a table. It adds its own to that table.
void gp_push_capture_readers(lua_State *L);
// Pushes a buffer that a function names, or one that it calls does; or else nil.
void gp_push_captured_buffer(lua_State *L, int translator, int closure);
