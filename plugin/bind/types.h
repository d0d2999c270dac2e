// Types and typed values in Lua.
#pragma once

#include "bind/call.h"
#include "expr/node.h"

// Pushes nothing, and gives false, unless that very type has a Lua object. It takes no memory.
bool gp_push_known_type(lua_State *L, const gp_type *type);
void gp_push_type(lua_State *L, gp_context *context, const gp_type *type);
// Whether the value is a type object, or a string that may name one.
bool gp_is_type(lua_State *L, int index);
const gp_type *gp_check_type(lua_State *L, gp_context *context, int index);
// The Value node of what `gp.f32(0.5)` gives; NULL for anything else.
gp_node *gp_to_typed_value(lua_State *L, int index);

// Adds the number types and `struct` to the table on top of the stack.
void gp_open_types(lua_State *L, gp_context *context);
