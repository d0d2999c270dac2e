// The module's functions, a list from each file.
#pragma once

#include "bind/call.h"

extern const gp_binding gp_buffer_bindings[], gp_view_bindings[], gp_primitive_bindings[];
extern const gp_binding gp_setting_bindings[], gp_scope_bindings[], gp_precompile_bindings[],
    gp_stream_bindings[];
extern const gp_binding gp_module_bindings[], gp_foreign_bindings[];
extern const gp_binding gp_grid_bindings[], gp_reduction_bindings[], gp_expansion_bindings[];

__attribute__((visibility("default"))) int luaopen_gpuprim_core(lua_State *L);
// NULL until the module is opened.
gp_context *gp_context_of(lua_State *L);
int gp_bind_sync(lua_State *L, gp_context *context);

// Makes the metatable of buffers and views. The table of their methods is on top of the stack.
void gp_open_buffers(lua_State *L, gp_context *context);
// Adds Lua's operators to that metatable, which is on top of the stack.
void gp_open_arithmetic(lua_State *L, gp_context *context);
// These make their own metatables. The module's table is on top of the stack, and they may leave
// more above it.
void gp_open_streams(lua_State *L, gp_context *context);
void gp_open_captures(lua_State *L, gp_context *context);
void gp_open_modules(lua_State *L, gp_context *context);
