// Operators as scripts write them: a name, source, or a table of source, helpers and parameters.
#pragma once

#include "bind/call.h"
#include "core/operator.h"

// A string, a function, or a table that starts with one; so not a table of options.
bool gp_is_operator(lua_State *L, int index);
const gp_operator *gp_check_operator(lua_State *L, gp_context *context, int index);
void gp_open_operators(lua_State *L);
