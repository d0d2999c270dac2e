// What lua/gpuprim needs and Lua's own library lacks. Scripts do not see it.
#pragma once

#include "bind/call.h"

extern const gp_binding gp_file_bindings[];

// Adds the functions of archives.c to the table on top of the stack.
void gp_open_archives(lua_State *L, gp_context *context);
// Pushes the table that lua/gpuprim/internal.lua describes.
void gp_push_internal(lua_State *L, gp_context *context);
// These add to the table on top of the stack.
void gp_add_opengl(lua_State *L, gp_context *context);
void gp_add_nccl(lua_State *L, gp_context *context);
void gp_add_partials(lua_State *L, gp_context *context);
