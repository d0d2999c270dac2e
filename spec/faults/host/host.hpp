// The parts of the Lua module that plays an awkward host: see support/host.lua.
#pragma once

#include <lua.hpp>

namespace host {

int allocations(lua_State *L);
int starve(lua_State *L);
int break_writes(lua_State *L);

} // namespace host
