// Which line of a script is making the call.
#pragma once

#include "bind/call.h"

// As gp_context's `locate`. It looks past the library's own Lua files.
int gp_locate_caller(gp_context *context, char *file, size_t size);
// For gpuprim/init.lua to call, which tells where those files are.
int gp_bind_note_home(lua_State *L, gp_context *context);
