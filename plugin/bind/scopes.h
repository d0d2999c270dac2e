// Running a function of the script's from within a call.
#pragma once

#include "bind/call.h"

void gp_check_function(lua_State *L, gp_context *context, int index);
// Gives whether it returned. If so, `results` values (or LUA_MULTRET) are on top of the stack; if
// not, what it raised is, and the current device is as it was. Its calls are the script's own, not
// a part of this one.
bool gp_run_function(lua_State *L, gp_context *context, int index, int results);
