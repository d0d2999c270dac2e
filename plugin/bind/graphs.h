// gp.record and gp.loop.
#pragma once

#include "bind/call.h"

int gp_bind_record(lua_State *L, gp_context *context);
int gp_bind_loop(lua_State *L, gp_context *context);
void gp_open_graphs(lua_State *L, gp_context *context);
