// Opening and closing the module in a Lua state.
#include "base/workers.h"
#include "bind/bindings.h"
#include "bind/caller.h"
#include "bind/devices.h"
#include "bind/operators.h"
#include "bind/scripts.h"
#include "bind/types.h"
#include "bind/waiting.h"
#include "jit/kernels.h"
#include "os/machine.h"

#include <stdlib.h>

static const char module_key = 0, exports_key = 0;

static void collect(gp_context *context, bool forced) {
  lua_State *L = ((gp_module *)context)->thread;
  if (forced || lua_gc(L, LUA_GCISRUNNING, 0) > 0) lua_gc(L, LUA_GCCOLLECT, 0);
}

static int close_module(lua_State *L) {
  gp_context *context = lua_touserdata(L, 1);
  gp_release(context, context->precompilation); // a capture that could not be written
  context->precompilation = NULL;
  gp_await_abandoned_tasks();
  gp_unload_kernels(context);
  for (int k = 0; k < context->device_count; k++) gp_close_device(context, context->devices[k]);
  context->device_count = 0;
  gp_release(context, context->settings.bundles);
  context->closed = true;
  gp_free_spare_cells(context);
  free(context->settings.cache_dir);
  free(context->sites);
  return 0;
}

static gp_context *open_context(lua_State *L) {
  gp_module *module = lua_newuserdatauv(L, sizeof *module, 0);
  *module = (gp_module){.context = {.collect = collect,
                                    .keep_waiting = gp_keep_waiting,
                                    .locate = gp_locate_caller,
                                    .settings = {.cache_bytes = (int64_t)1 << 30,
                                                 .threads = gp_processor_count(),
                                                 .compile = true,
                                                 .auto_collect = true}}};
  lua_newtable(L);
  lua_pushcfunction(L, close_module);
  lua_setfield(L, -2, "__gc");
  lua_setmetatable(L, -2);
  lua_rawsetp(L, LUA_REGISTRYINDEX, &module_key);
  return &module->context;
}

gp_context *gp_context_of(lua_State *L) {
  lua_rawgetp(L, LUA_REGISTRYINDEX, &module_key);
  gp_context *context = lua_touserdata(L, -1);
  lua_pop(L, 1);
  return context;
}

// A function and its method are one value.
static int export_all(lua_State *L, gp_context *context) {
  const gp_binding *const lists[] = {
      gp_buffer_bindings,   gp_view_bindings,       gp_primitive_bindings, gp_device_bindings,
      gp_setting_bindings,  gp_scope_bindings,      gp_stream_bindings,    gp_module_bindings,
      gp_foreign_bindings,  gp_precompile_bindings, gp_grid_bindings,      gp_reduction_bindings,
      gp_expansion_bindings};
  gp_clear_foreign_error(L);
  gp_open_scripts(L);
  gp_open_operators(L);
  gp_open_devices(L);
  lua_newtable(L);
  const int exports = lua_gettop(L);
  gp_open_types(L, context);
  lua_pushliteral(L, GP_VERSION);
  lua_setfield(L, exports, "_VERSION");
  for (int k = 0; k < GP_COUNT_OF(lists); k++) gp_set_bindings(L, context, lists[k]);

  lua_newtable(L);
  for (int k = 0; k < GP_COUNT_OF(lists); k++) {
    for (const gp_binding *binding = lists[k]; binding->name; binding++) {
      if (!binding->is_method) continue;
      lua_getfield(L, exports, binding->name);
      lua_setfield(L, -2, binding->name);
    }
  }
  gp_open_buffers(L, context);
  lua_getfield(L, -1, "free");
  lua_setfield(L, exports, "free");
  lua_settop(L, exports);
  gp_open_streams(L, context);
  lua_settop(L, exports);
  gp_open_modules(L, context);
  gp_open_captures(L, context);
  lua_settop(L, exports);
  return 1;
}

// Requiring it again, as a host that reloads its scripts does, finds the same devices and buffers.
int luaopen_gpuprim_core(lua_State *L) {
  static const gp_binding open = {"require", export_all, false};
  luaL_checkversion(L);
  if (lua_rawgetp(L, LUA_REGISTRYINDEX, &exports_key) == LUA_TTABLE) return 1;
  gp_push_binding(L, open_context(L), &open);
  lua_call(L, 0, 1);
  lua_pushvalue(L, -1);
  lua_rawsetp(L, LUA_REGISTRYINDEX, &exports_key);
  return 1;
}
