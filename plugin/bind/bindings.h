// The module's functions, a list from each file.
#pragma once

#include "bind/call.h"

extern const gp_binding gp_buffer_bindings[], gp_view_bindings[], gp_primitive_bindings[];
extern const gp_binding gp_setting_bindings[], gp_scope_bindings[], gp_stream_bindings[];
extern const gp_binding gp_module_bindings[], gp_function_bindings[];

// Makes the metatable of buffers and views. The table of their methods is on top of the stack.
void gp_open_buffers(lua_State *L, gp_context *context);
// These make their own metatables. The module's table is on top of the stack, and they may leave
// more above it.
void gp_open_streams(lua_State *L, gp_context *context);
void gp_open_modules(lua_State *L, gp_context *context);
void gp_open_functions(lua_State *L, gp_context *context);
