// The engine's own memory, context and stream, on the stand-in or a real GPU.
#include "embedder.hpp"

extern "C" {
#include "cuda/driver.h"
}

#include <cstdlib>
#include <cstring>
#include <dlfcn.h>

namespace {

gp_driver cu;
cu_result (*allocate_managed)(cu_pointer *, size_t, unsigned);
cu_context context;
cu_stream stream;

void check(lua_State *L, cu_result result) {
  if (result) luaL_error(L, "the engine's call to the driver gave error %d", result);
}

// start(gpu = 0) makes that GPU's context current, and gives it and a new stream.
int start(lua_State *L) {
  const char *chosen = getenv("GPUPRIM_LIBCUDA");
  void *library = dlopen(chosen && *chosen ? chosen : "libcuda.so.1", RTLD_NOW);
  if (!library) return luaL_error(L, "%s", dlerror());
  auto find = reinterpret_cast<cu_result (*)(const char *, void *, int, uint64_t, int *)>(
      dlsym(library, "cuGetProcAddress_v2"));
#define FIND(name, parameters) check(L, find("cu" #name, &cu.name, GP_DRIVER_ABI, 0, nullptr));
  GP_DRIVER_FUNCTIONS(FIND)
#undef FIND
  check(L, find("cuMemAllocManaged", &allocate_managed, GP_DRIVER_ABI, 0, nullptr));
  check(L, cu.Init(0));
  check(L, cu.DevicePrimaryCtxRetain(&context, int(luaL_optinteger(L, 1, 0))));
  check(L, cu.CtxPushCurrent(context));
  check(L, cu.StreamCreate(&stream, GP_CU_STREAM_NON_BLOCKING));
  lua_pushlightuserdata(L, context);
  lua_pushlightuserdata(L, stream);
  return 2;
}

// pop_context() gives the context that was current, and then the one beneath it.
int pop_context(lua_State *L) {
  cu_context popped = nullptr, beneath = nullptr;
  check(L, cu.CtxPopCurrent(&popped));
  check(L, cu.CtxGetCurrent(&beneath));
  lua_pushlightuserdata(L, popped);
  if (beneath) lua_pushlightuserdata(L, beneath);
  return beneath ? 2 : 1;
}

enum Kind { host, pinned, combined, managed, device };
Kind check_kind(lua_State *L) {
  static const char *const kinds[] = {"host",    "pinned", "write-combined",
                                      "managed", "device", nullptr};
  return Kind(luaL_checkoption(L, 1, nullptr, kinds));
}

// store(kind, bytes) gives the address of a copy, which is never freed. To a device it is only
// queued, on the engine's stream.
int store(lua_State *L) {
  alignas(256) static char arena[1 << 20];
  static size_t used;
  size_t size = 0;
  const char *bytes = luaL_checklstring(L, 2, &size);
  Kind kind = check_kind(L);
  void *address = arena + used;
  if (kind == host && (used += (size + 255) / 256 * 256) > sizeof arena) abort();
  constexpr unsigned write_combined = 4, attach_global = 1;
  cu_pointer pointer = 0;
  if (kind == managed) {
    check(L, allocate_managed(&pointer, size, attach_global));
    address = reinterpret_cast<void *>(pointer);
  } else if (kind != host) {
    check(L,
          cu.MemHostAlloc(&address, size,
                          GP_CU_MEMHOSTALLOC_DEVICEMAP | (kind == combined ? write_combined : 0)));
  }
  memcpy(address, bytes, size);
  if (kind == device) {
    check(L, cu.MemAlloc(&pointer, size));
    check(L, cu.MemcpyHtoDAsync(pointer, address, size, stream));
    address = reinterpret_cast<void *>(pointer);
  }
  lua_pushlightuserdata(L, address);
  return 1;
}

// read(kind, pointer, size). From a device, it waits for the engine's stream alone, on any thread.
int read(lua_State *L) {
  void *from = lua_touserdata(L, 2);
  auto size = size_t(luaL_checkinteger(L, 3));
  if (check_kind(L) == device) {
    void *to = lua_newuserdata(L, size);
    cu_context left = nullptr;
    check(L, cu.CtxPushCurrent(context));
    check(L, cu.MemcpyDtoHAsync(to, reinterpret_cast<cu_pointer>(from), size, stream));
    check(L, cu.StreamSynchronize(stream));
    check(L, cu.CtxPopCurrent(&left));
    from = to;
  }
  lua_pushlstring(L, static_cast<char *>(from), size);
  return 1;
}

} // namespace

void add_driver_functions(lua_State *L) {
  const luaL_Reg functions[] = {{"start", start},
                                {"pop_context", pop_context},
                                {"store", store},
                                {"read", read},
                                {nullptr, nullptr}};
  luaL_setfuncs(L, functions, 0);
}
