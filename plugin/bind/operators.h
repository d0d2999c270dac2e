// Operators as scripts write them: a name, source, a table of source, helpers and parameters, or a
// function.
#pragma once

#include "bind/call.h"
#include "expr/operator.h"

// A string, a function, or a table that starts with one; so not a table of options.
bool gp_is_operator(lua_State *L, int index);
const gp_operator *gp_check_operator(lua_State *L, gp_context *context, int index);
const gp_source *gp_check_source(lua_State *L, gp_context *context, int index);
gp_node *gp_check_parameter(lua_State *L, gp_context *context, int index, const char *name);
void gp_open_operators(lua_State *L);
