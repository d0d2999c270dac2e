// Handles that have methods.
#pragma once

#include "bind/call.h"

typedef struct gp_class {
  const gp_binding *methods; // a list
  const gp_binding *show;
  const gp_binding *read_field; // for any other key; may be NULL
} gp_class;

// Leaves the new metatable on the stack.
void gp_new_class(lua_State *L, gp_context *context, const char *tag, const gp_class *members);
// The object of the first argument, which the call then holds. Leaves if it is another kind of
// value, or has been freed.
void *gp_check_self(lua_State *L, gp_context *context, const char *tag);
