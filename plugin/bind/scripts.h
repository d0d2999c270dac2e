// Our Lua files that are loaded on first use. By then a host may have cleared or replaced some
// globals, so they get a table of their own.
#pragma once

#include "bind/lua_api.h"

// Makes that table, from the globals as they are now.
void gp_open_scripts(lua_State *L);
// As Lua's `require`, for one of those files.
int gp_require_script(lua_State *L);
