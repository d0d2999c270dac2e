// Items as Lua values, and Lua values as items.
#pragma once

#include "bind/call.h"
#include "expr/node.h"

void gp_push_item(lua_State *L, const gp_type *type, const void *item);
// A Value node of `type`. `what` names the Lua value in an error.
gp_node *gp_check_value(lua_State *L, gp_context *context, int index, const gp_type *type,
                        const char *what);

// Items on the host, which last as long as the call.
typedef struct gp_items {
  const void *bytes;
  int64_t length;
} gp_items;

// From a Lua array, or from a string of raw bytes.
gp_items gp_check_items(lua_State *L, gp_context *context, int index, const gp_type *type);
// The plainest type that holds every value of a Lua array exactly. Where fractions stand beside
// integers past 2^53, that is the type of double-doubles.
const gp_type *gp_plainest_type(lua_State *L, gp_context *context, int array);
