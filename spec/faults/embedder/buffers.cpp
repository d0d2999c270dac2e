// The functions of gpuprim.h that are about buffers, contexts and streams.
#include "embedder.hpp"

#include <atomic>

namespace {

std::atomic<int> releases;

int count_releases(lua_State *L) {
  lua_pushinteger(L, releases);
  return 1;
}

// push_buffer { data, length, type, item_size, device, read_only }
int push_buffer(lua_State *L) {
  gpuprim_buffer buffer = {};
  buffer.data = lua_touserdata(L, field(L, "data"));
  buffer.length = lua_tointeger(L, field(L, "length"));
  buffer.item_size = size_t(lua_tointeger(L, field(L, "item_size")));
  buffer.device = lua_tostring(L, field(L, "device"));
  buffer.read_only = lua_toboolean(L, field(L, "read_only"));
  buffer.type = lua_tostring(L, field(L, "type"));
  buffer.release = count_release;
  buffer.owner = &releases;
  return checked(L, 1, [&] {
    if (!buffer.type) field(L, "type");
    return gpuprim_push_buffer(L, &buffer);
  });
}

int to_buffer(lua_State *L) {
  gpuprim_buffer buffer;
  checked(L, 0, [&] { return gpuprim_to_buffer(L, -1, &buffer); });
  lua_pushlightuserdata(L, buffer.data);
  lua_pushfstring(L, "%d %s of %d bytes on %s%s", int(buffer.length), buffer.type,
                  int(buffer.item_size), buffer.device, buffer.read_only ? ", read-only" : "");
  return 2;
}

int use_context(lua_State *L) {
  auto *context = static_cast<CUctx_st *>(lua_touserdata(L, 2));
  return checked(L, 0, [&] { return gpuprim_use_context(L, lua_tostring(L, 1), context); });
}

int use_stream(lua_State *L) {
  auto *stream = static_cast<CUstream_st *>(lua_touserdata(L, 2));
  return checked(L, 0, [&] { return gpuprim_use_stream(L, lua_tostring(L, 1), stream); });
}

int sync(lua_State *L) {
  return checked(L, 0, [&] { return gpuprim_sync(L); });
}

// offset(pointer, bytes)
int offset(lua_State *L) {
  lua_pushlightuserdata(L, static_cast<char *>(lua_touserdata(L, 1)) + luaL_checkinteger(L, 2));
  return 1;
}

} // namespace

void count_release(void *owner) { releases += owner != nullptr; }

void add_buffer_functions(lua_State *L) {
  const luaL_Reg functions[] = {{"releases", count_releases}, {"push_buffer", push_buffer},
                                {"to_buffer", to_buffer},     {"use_context", use_context},
                                {"use_stream", use_stream},   {"sync", sync},
                                {"offset", offset},           {nullptr, nullptr}};
  luaL_setfuncs(L, functions, 0);
}
