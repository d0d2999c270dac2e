// The Lua module `sim.engine`, which uses the driver as an engine around gpuprim would. It serves
// the stand-in and a real GPU alike.
extern "C" {
#include "cuda/driver.h"
}

#include <cstdlib>
#include <dlfcn.h>
#include <lua.hpp>

namespace {

gp_driver cu;

void check(lua_State *L, cu_result result) {
  if (result) luaL_error(L, "the engine's call to the driver gave error %d", result);
}

// Calls `action` with a stream's context current.
template <class Action> void on_stream(lua_State *L, Action action) {
  auto *stream = static_cast<cu_stream>(lua_touserdata(L, 1));
  cu_context context = nullptr;
  check(L, cu.StreamGetCtx(stream, &context));
  check(L, cu.CtxPushCurrent(context));
  cu_result result = action(stream);
  cu.CtxPopCurrent(&context);
  check(L, result);
}

// stream(gpu = 0) gives a new stream's handle. Its context stays retained.
int new_stream(lua_State *L) {
  cu_context context = nullptr;
  cu_stream stream = nullptr;
  check(L, cu.DevicePrimaryCtxRetain(&context, int(luaL_optinteger(L, 1, 0))));
  check(L, cu.CtxPushCurrent(context));
  check(L, cu.StreamCreate(&stream, GP_CU_STREAM_NON_BLOCKING));
  check(L, cu.CtxPopCurrent(&context));
  lua_pushlightuserdata(L, stream);
  return 1;
}

int synchronize(lua_State *L) {
  on_stream(L, cu.StreamSynchronize);
  return 0;
}

int destroy(lua_State *L) {
  on_stream(L, cu.StreamDestroy);
  return 0;
}

// read(stream, pointer, bytes) gives a string, and waits for that stream alone.
int read_bytes(lua_State *L) {
  auto from = reinterpret_cast<cu_pointer>(lua_touserdata(L, 2));
  auto bytes = size_t(luaL_checkinteger(L, 3));
  auto *to = static_cast<char *>(lua_newuserdata(L, bytes));
  on_stream(L, [=](cu_stream stream) {
    cu_result result = cu.MemcpyDtoHAsync(to, from, bytes, stream);
    return result ? result : cu.StreamSynchronize(stream);
  });
  lua_pushlstring(L, to, bytes);
  return 1;
}

} // namespace

extern "C" int luaopen_sim_engine(lua_State *L) {
  const char *chosen = getenv("GPUPRIM_LIBCUDA");
  void *library = dlopen(chosen && *chosen ? chosen : "libcuda.so.1", RTLD_NOW);
  if (!library) return luaL_error(L, "%s", dlerror());
  auto find = reinterpret_cast<cu_result (*)(const char *, void *, int, uint64_t, int *)>(
      dlsym(library, "cuGetProcAddress_v2"));
#define FIND(name, parameters) check(L, find("cu" #name, &cu.name, GP_DRIVER_ABI, 0, nullptr));
  GP_DRIVER_FUNCTIONS(FIND)
#undef FIND
  check(L, cu.Init(0));
  const luaL_Reg functions[] = {{"stream", new_stream},
                                {"sync", synchronize},
                                {"destroy", destroy},
                                {"read", read_bytes},
                                {nullptr, nullptr}};
  luaL_newlib(L, functions);
  return 1;
}
