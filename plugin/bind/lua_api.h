// Lua's interface. What differs between versions of Lua belongs here.
#pragma once

#include <lauxlib.h>
#include <lua.h>

#if LUA_VERSION_NUM < 504
#error "gpuprim needs Lua 5.4; set LUA_INCLUDE_DIR to its headers"
#endif
