// The sizes of grids, and the views of them.
#pragma once

#include "bind/call.h"
#include "expr/grid.h"

// The table of sizes at `index`; those that are missing are 1.
gp_grid gp_check_grid(lua_State *L, gp_context *context, int index);
