// What lua_api.h promises on LuaJIT. A name in brackets is LuaJIT's own function, not our macro.
#include "bind/lua_api.h"

#ifdef GP_LUAJIT

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

enum { CDATA = 10 }; // the type of the FFI's values, which lua.h does not name
static const int64_t exact = (int64_t)1 << 53;

// The C interface knows nothing of the FFI. Reading a 64-bit literal loads it, even in a state
// whose scripts have no `require`.
static const char bridge_key = 0;
static const char bridge_source[] =
    "local ffi = (...).ffi\n"
    "local signed, unsigned, pointer = ffi.typeof(0LL), ffi.typeof(0ULL), ffi.typeof 'void *'\n"
    "return {\n"
    "  signed = function(high, low) return high * 0x100000000LL + low end,\n"
    "  unsigned = function(high, low) return high * 0x100000000ULL + low end,\n"
    "  sign = function(v) return ffi.istype(signed, v) and -1 or ffi.istype(unsigned, v) and 1 "
    "end,\n"
    "  pointer = function(v) return pointer(v) end,\n"
    "  size = ffi.sizeof, type = ffi.typeof,\n"
    "}";

static void push_bridge(lua_State *L, const char *function) {
  luaL_checkstack(L, 4, NULL);
  if (lua_rawgetp(L, LUA_REGISTRYINDEX, &bridge_key) == LUA_TNIL) {
    lua_pop(L, 1);
    const int status = luaL_loadbuffer(L, bridge_source, strlen(bridge_source), "=gpuprim");
    if (status == LUA_ERRSYNTAX)
      luaL_error(L, "gpuprim state error: an integer past 2^53 needs LuaJIT's FFI, which this host "
                    "was built without; read it with x:bytes()");
    if (status != LUA_OK) lua_error(L);
    lua_getfield(L, LUA_REGISTRYINDEX, "_LOADED");
    lua_call(L, 1, 1);
    lua_pushvalue(L, -1);
    lua_rawsetp(L, LUA_REGISTRYINDEX, &bridge_key);
  }
  lua_getfield(L, -1, function);
  lua_remove(L, -2);
}

// Gives 0 for a result that is no number.
static lua_Number ask(lua_State *L, const char *function, int index) {
  index = lua_absindex(L, index);
  push_bridge(L, function);
  lua_pushvalue(L, index);
  lua_call(L, 1, 1);
  const lua_Number answer = (lua_tonumber)(L, -1);
  lua_pop(L, 1);
  return answer;
}

// -1 for an int64_t, 1 for a uint64_t, and 0 for anything else.
static int boxed_sign(lua_State *L, int index) {
  return (lua_type)(L, index) == CDATA ? (int)ask(L, "sign", index) : 0;
}

static int64_t unbox(lua_State *L, int index) { return *(const int64_t *)lua_topointer(L, index); }

static void box(lua_State *L, const char *type, lua_Number high, uint32_t low) {
  push_bridge(L, type);
  lua_pushnumber(L, high);
  lua_pushnumber(L, low);
  lua_call(L, 2, 1);
}

void gp_jit_pushinteger(lua_State *L, lua_Integer value) {
  if (-exact <= value && value <= exact)
    lua_pushnumber(L, (lua_Number)value);
  else
    box(L, "signed", (lua_Number)(value >> 32), (uint32_t)value);
}

void gp_push_unsigned(lua_State *L, uint64_t value) {
  if (value <= (uint64_t)exact)
    lua_pushnumber(L, (lua_Number)value);
  else
    box(L, "unsigned", (lua_Number)(value >> 32), (uint32_t)value);
}

bool gp_is_wrapped_unsigned(lua_State *L, int index) {
  return boxed_sign(L, index) > 0 && unbox(L, index) < 0;
}

int gp_jit_type(lua_State *L, int index) {
  const int type = (lua_type)(L, index);
  return type == CDATA && boxed_sign(L, index) ? LUA_TNUMBER : type;
}

lua_Integer gp_jit_tointegerx(lua_State *L, int index, int *is_whole) {
  const bool is_boxed = boxed_sign(L, index);
  const lua_Number real = (lua_tonumber)(L, index);
  const bool fits = lua_isnumber(L, index) && -0x1p63 <= real && real < 0x1p63 &&
                    (lua_Number)(int64_t)real == real;
  if (is_whole) *is_whole = is_boxed || fits;
  return is_boxed ? unbox(L, index) : fits ? (int64_t)real : 0;
}

int gp_jit_isinteger(lua_State *L, int index) {
  int is_whole = 0;
  if ((lua_type)(L, index) != LUA_TSTRING) gp_jit_tointegerx(L, index, &is_whole);
  return is_whole;
}

lua_Number gp_jit_tonumber(lua_State *L, int index) {
  const int sign = boxed_sign(L, index);
  if (!sign) return (lua_tonumber)(L, index);
  return sign < 0 ? (lua_Number)unbox(L, index) : (lua_Number)(uint64_t)unbox(L, index);
}

bool gp_to_ffi_pointer(lua_State *L, int index, void **address, int64_t *bytes) {
  if ((lua_type)(L, index) != CDATA) return false;
  index = lua_absindex(L, index);
  push_bridge(L, "pointer");
  lua_pushvalue(L, index);
  const bool converts = lua_pcall(L, 1, 1, 0) == LUA_OK;
  if (converts) *address = *(void *const *)lua_topointer(L, -1);
  lua_pop(L, 1);
  if (converts && *address == lua_topointer(L, index)) *bytes = (int64_t)ask(L, "size", index);
  return converts;
}

// Indexing an array of structs gives a reference. Only its type's name tells it from a pointer.
static bool is_reference(lua_State *L, int index) {
  push_bridge(L, "type");
  lua_pushvalue(L, index);
  lua_call(L, 1, 1);
  const bool has_mark = strchr(luaL_tolstring(L, -1, NULL), '&');
  lua_pop(L, 2);
  return has_mark;
}

const void *gp_to_ffi_value(lua_State *L, int index, int64_t *bytes) {
  void *address = NULL;
  index = lua_absindex(L, index);
  *bytes = -1;
  if (!gp_to_ffi_pointer(L, index, &address, bytes)) return NULL;
  if (*bytes < 0 && is_reference(L, index)) *bytes = (int64_t)ask(L, "size", index);
  return *bytes < 0 ? NULL : address;
}

// As in Lua 5.4, pushing a function again allocates nothing, and so cannot fail.
void gp_jit_pushcfunction(lua_State *L, lua_CFunction function) {
  if (lua_rawgetp(L, LUA_REGISTRYINDEX, (const void *)function) != LUA_TNIL) return;
  lua_pop(L, 1);
  lua_pushcclosure(L, function, 0);
  lua_pushvalue(L, -1);
  lua_rawsetp(L, LUA_REGISTRYINDEX, (const void *)function);
}

static void push_directive(lua_State *L, char letter, va_list *arguments) {
  char digits[24];
  switch (letter) {
  case 's': (lua_pushfstring)(L, "%s", va_arg(*arguments, const char *)); break;
  case 'f': (lua_pushfstring)(L, "%f", va_arg(*arguments, lua_Number)); break;
  case 'p': (lua_pushfstring)(L, "%p", va_arg(*arguments, void *)); break;
  case 'c':
  case 'd': (lua_pushfstring)(L, letter == 'c' ? "%c" : "%d", va_arg(*arguments, int)); break;
  case 'I':
    snprintf(digits, sizeof digits, "%lld", (long long)va_arg(*arguments, lua_Integer));
    lua_pushstring(L, digits);
    break;
  default: lua_pushliteral(L, "%");
  }
}

// LuaJIT's has no %I.
const char *gp_jit_pushfstring(lua_State *L, const char *format, ...) {
  luaL_checkstack(L, 3, NULL);
  va_list arguments;
  va_start(arguments, format);
  lua_pushliteral(L, "");
  for (const char *mark; (mark = strchr(format, '%')); format = mark + 2) {
    lua_pushlstring(L, format, (size_t)(mark - format));
    push_directive(L, mark[1], &arguments);
    lua_concat(L, 3);
  }
  va_end(arguments);
  lua_pushstring(L, format);
  lua_concat(L, 2);
  return lua_tostring(L, -1);
}

const char *luaL_tolstring(lua_State *L, int index, size_t *length) {
  index = lua_absindex(L, index);
  if (luaL_callmeta(L, index, "__tostring")) return lua_tolstring(L, -1, length);
  char digits[24];
  if (lua_isinteger(L, index)) {
    snprintf(digits, sizeof digits, gp_is_wrapped_unsigned(L, index) ? "%llu" : "%lld",
             (long long)lua_tointeger(L, index));
    lua_pushstring(L, digits);
  } else if (lua_isstring(L, index)) {
    lua_pushvalue(L, index);
  } else if (lua_isboolean(L, index)) {
    lua_pushstring(L, lua_toboolean(L, index) ? "true" : "false");
  } else {
    lua_pushstring(L, luaL_typename(L, index));
  }
  return lua_tolstring(L, -1, length);
}

#endif
