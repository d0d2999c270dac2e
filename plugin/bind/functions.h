// Lua functions as operators. lua/gpuprim/translate/ turns them into source.
#pragma once

#include "bind/call.h"
#include "expr/operator.h"

// It is translated once a primitive has given it a role, and so its types.
const gp_operator *gp_check_lua_operator(lua_State *L, gp_context *context, int index);
