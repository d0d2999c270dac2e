// The messages that translated functions can raise. Queued work points into them, so they must
// outlast their operator.
#pragma once

#include "bind/call.h"
#include "expr/operator.h"

// Of the string on top of the stack. They last while anything retains them or may yet raise one.
const gp_messages *gp_intern_messages(lua_State *L, gp_context *context);
