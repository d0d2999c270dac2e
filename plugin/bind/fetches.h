// x:fetch.
#pragma once

#include "bind/call.h"

int gp_bind_fetch(lua_State *L, gp_context *context);
void gp_open_fetches(lua_State *L, gp_context *context);
