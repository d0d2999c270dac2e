// A Lua interpreter that is an engine: it links libgpuprim.a, and lets its script play the engine's
// part through the global table `engine`. Each file adds its functions to the table on the stack.
#pragma once

#include <gpuprim.h>
#include <lua.hpp>

void add_buffer_functions(lua_State *L);
void add_driver_functions(lua_State *L);
void add_tensor_functions(lua_State *L);

// Counts a release, or a deleter's call.
void count_release(void *owner);

// Raises what a function of gpuprim.h has reported, once it is seen to have pushed only that, or
// only its `results`.
template <class Call> int checked(lua_State *L, int results, Call call) {
  int before = lua_gettop(L), status = call();
  if (lua_gettop(L) != before + (status ? 1 : results)) return luaL_error(L, "the stack is uneven");
  return status ? lua_error(L) : results;
}

// Pushes a field of the first argument.
inline int field(lua_State *L, const char *name) {
  lua_getfield(L, 1, name);
  return lua_gettop(L);
}

inline void set_number(lua_State *L, const char *name, lua_Integer value) {
  lua_pushinteger(L, value);
  lua_setfield(L, -2, name);
}
