// Making views in Lua.
#pragma once

#include "bind/call.h"
#include "expr/node.h"

// The field of `view` whose name is at `index`. `element` counts from 1 in an array; else it is 0.
gp_node *gp_check_field(lua_State *L, gp_context *context, gp_node *view, int index,
                        int64_t element);
// gp.zip and gp.map of columns, which have a file of their own.
int gp_bind_zip(lua_State *L, gp_context *context);
int gp_bind_map_columns(lua_State *L, gp_context *context);
// Checks the limits on views, and gives the one result.
int gp_return_view(lua_State *L, gp_context *context, const gp_node *view);
