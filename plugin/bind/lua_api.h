// Lua's interface, as Lua 5.4 and 5.5 have it. What differs between versions of Lua belongs here.
#pragma once

#include <lauxlib.h>
#include <lua.h>
#include <stdbool.h>
#include <stdint.h>

#if LUA_VERSION_NUM >= 504

#define GP_LUA_RELEASE LUA_RELEASE

static inline void gp_push_unsigned(lua_State *L, uint64_t value) {
  lua_pushinteger(L, (lua_Integer)value);
}
static inline bool gp_is_wrapped_unsigned(lua_State *L, int index) {
  return (void)L, (void)index, false;
}
static inline bool gp_to_ffi_pointer(lua_State *L, int index, void **address, int64_t *bytes) {
  return (void)L, (void)index, (void)address, (void)bytes, false;
}
static inline const void *gp_to_ffi_value(lua_State *L, int index, int64_t *bytes) {
  return (void)L, (void)index, (void)bytes, NULL;
}
static inline void gp_push_globals(lua_State *L) { lua_pushglobaltable(L); }
static inline void gp_set_globals(lua_State *L) {
  lua_rawseti(L, LUA_REGISTRYINDEX, LUA_RIDX_GLOBALS);
}

#elif __has_include(<luajit.h>)

#include <luajit.h>

#define GP_LUAJIT 1
#define GP_LUA_RELEASE LUAJIT_VERSION

// LuaJIT's numbers are doubles. To the functions below, an integer is a whole number or the FFI's
// int64_t or uint64_t, and they push those for whatever is past 2^53.
void gp_push_unsigned(lua_State *L, uint64_t value);
// Whether it is a uint64_t that lua_tointeger takes for negative.
bool gp_is_wrapped_unsigned(lua_State *L, int index);
// Whether it is a pointer, array or struct of the FFI. `bytes` is set only where the size is known.
bool gp_to_ffi_pointer(lua_State *L, int index, void **address, int64_t *bytes);
// The bytes of an array or struct of the FFI, or of a reference to one; else NULL.
const void *gp_to_ffi_value(lua_State *L, int index, int64_t *bytes);

int gp_jit_type(lua_State *L, int index);
int gp_jit_isinteger(lua_State *L, int index);
lua_Integer gp_jit_tointegerx(lua_State *L, int index, int *is_whole);
lua_Number gp_jit_tonumber(lua_State *L, int index);
void gp_jit_pushinteger(lua_State *L, lua_Integer value);
void gp_jit_pushcfunction(lua_State *L, lua_CFunction function);
const char *gp_jit_pushfstring(lua_State *L, const char *format, ...);
const char *luaL_tolstring(lua_State *L, int index, size_t *length);

static inline void gp_push_globals(lua_State *L) { lua_pushvalue(L, LUA_GLOBALSINDEX); }
static inline void gp_set_globals(lua_State *L) { lua_replace(L, LUA_GLOBALSINDEX); }

static inline int lua_absindex(lua_State *L, int index) {
  return index > 0 || index <= LUA_REGISTRYINDEX ? index : lua_gettop(L) + index + 1;
}
static inline size_t lua_rawlen(lua_State *L, int index) {
  return lua_type(L, index) == LUA_TNUMBER ? 0 : lua_objlen(L, index);
}
static inline int lua_rawgetp(lua_State *L, int index, const void *key) {
  index = lua_absindex(L, index);
  lua_pushlightuserdata(L, (void *)key);
  lua_rawget(L, index);
  return gp_jit_type(L, -1);
}
static inline void lua_rawsetp(lua_State *L, int index, const void *key) {
  index = lua_absindex(L, index);
  lua_pushlightuserdata(L, (void *)key);
  lua_insert(L, -2);
  lua_rawset(L, index);
}

static inline int gp_jit_rawget(lua_State *L, int index) {
  return lua_rawget(L, index), gp_jit_type(L, -1);
}
static inline int gp_jit_rawgeti(lua_State *L, int index, lua_Integer key) {
  return lua_rawgeti(L, index, (int)key), gp_jit_type(L, -1);
}
static inline int gp_jit_getfield(lua_State *L, int index, const char *key) {
  return lua_getfield(L, index, key), gp_jit_type(L, -1);
}
static inline int gp_jit_getmetafield(lua_State *L, int index, const char *key) {
  return luaL_getmetafield(L, index, key) ? gp_jit_type(L, -1) : LUA_TNIL;
}

#undef lua_pushcfunction
#define lua_getfield(...) gp_jit_getfield(__VA_ARGS__)
#define lua_isinteger(...) gp_jit_isinteger(__VA_ARGS__)
#define lua_pushcfunction(...) gp_jit_pushcfunction(__VA_ARGS__)
#define lua_pushfstring(...) gp_jit_pushfstring(__VA_ARGS__)
#define lua_pushinteger(...) gp_jit_pushinteger(__VA_ARGS__)
#define lua_rawget(...) gp_jit_rawget(__VA_ARGS__)
#define lua_rawgeti(...) gp_jit_rawgeti(__VA_ARGS__)
#define lua_tointegerx(...) gp_jit_tointegerx(__VA_ARGS__)
#define lua_tonumber(...) gp_jit_tonumber(__VA_ARGS__)
#define lua_type(...) gp_jit_type(__VA_ARGS__)
#define luaL_getmetafield(...) gp_jit_getmetafield(__VA_ARGS__)
#define lua_tointeger(L, index) gp_jit_tointegerx(L, index, NULL)
#define lua_newuserdatauv(L, size, none) lua_newuserdata(L, size)
#define luaL_checkversion(L) ((void)(L)) // no other Lua has all the functions that we link to

#else
#error "gpuprim needs Lua 5.4, Lua 5.5 or LuaJIT 2.1; set LUA_INCLUDE_DIR to its headers"
#endif
