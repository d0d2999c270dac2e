#include "bind/devices.h"

#include "bind/bindings.h"
#include "cpu/cpu.h"
#include "cuda/gpus.h"
#include "os/process.h"

#include <string.h>

static const char device_metatable = 0;

static bool is_cpu(const gp_device *device) { return !gp_is_cuda(&device->target); }

static gp_device *find_cpu(gp_context *context) {
  for (int k = 0; k < context->device_count; k++)
    if (is_cpu(context->devices[k])) return context->devices[k];
  gp_device *cpu = gp_cpu_new();
  if (cpu)
    context->devices[context->device_count++] = cpu;
  else
    gp_fail_host_memory(context);
  return cpu;
}

// A probe that fails is undone, so that the next call tries again.
void gp_find_gpus(gp_context *context) {
  if (context->gpus_probed) return;
  const int before = context->device_count;
  gp_cuda_probe(context);
  context->gpus_probed = !gp_failed(context);
  while (!context->gpus_probed && context->device_count > before) {
    gp_device *device = context->devices[--context->device_count];
    device->backend->close(device);
  }
}

static gp_device *find_gpu(gp_context *context, const char *name) {
  gp_find_gpus(context);
  for (int k = 0; k < context->device_count; k++) {
    gp_device *device = context->devices[k];
    if (!is_cpu(device) && (strcmp(name, "cuda") == 0 || strcmp(name, device->name) == 0))
      return device;
  }
  return NULL;
}

// `origin` says who asked.
static gp_device *device_named(lua_State *L, gp_context *context, const char *name,
                               const char *origin) {
  const bool is_gpu = strcmp(name, "cuda") == 0 || (strncmp(name, "cuda:", 5) == 0 && name[5] &&
                                                    !name[5 + strspn(name + 5, "0123456789")]);
  if (!is_gpu && strcmp(name, "cpu") != 0)
    GP_REFUSE(L, context,
              "%s\"%.40s\" is no device; the names are \"cpu\", \"cuda\" and \"cuda:0\", "
              "\"cuda:1\" and so on",
              origin, name);
  gp_device *device = is_gpu ? find_gpu(context, name) : find_cpu(context);
  if (device) return device;
  gp_fail(context, GP_DEVICE, "%s\"%.40s\" is not available: %s", origin, name,
          *context->why_no_gpu ? context->why_no_gpu
                               : "there is no such GPU; gp.devices() lists them");
  gp_leave(L);
}

gp_device *gp_current_device(lua_State *L, gp_context *context) {
  if (context->current) return context->current;
  const char *chosen = gp_environment("GPUPRIM_DEVICE");
  gp_device *device =
      chosen ? device_named(L, context, chosen, "GPUPRIM_DEVICE=") : find_gpu(context, "cuda");
  gp_check(L, context);
  if (!device) device = device_named(L, context, "cpu", "");
  return context->current = device;
}

void gp_choose_device(lua_State *L, gp_context *context) {
  if (!context->call->device) context->call->device = gp_current_device(L, context);
}

gp_device *gp_check_device(lua_State *L, gp_context *context, int index) {
  const int top = lua_gettop(L);
  if (lua_istable(L, index)) {
    lua_getfield(L, index, "name");
    index = -1;
  }
  gp_device *device =
      device_named(L, context, gp_check_string(L, context, index, "a device's name"), "");
  lua_settop(L, top);
  return device;
}

void gp_push_device(lua_State *L, const gp_device *device) {
  if (lua_rawgetp(L, LUA_REGISTRYINDEX, device) == LUA_TTABLE) return;
  lua_pop(L, 1);
  lua_newtable(L);
  gp_set_string(L, "name", device->name);
  gp_set_string(L, "kind", device->backend->kind);
  gp_set_string(L, "model", device->model);
  gp_set_string(L, "arch", device->target.name);
  lua_pushinteger(L, device->memory);
  lua_setfield(L, -2, "memory");
  lua_rawgetp(L, LUA_REGISTRYINDEX, &device_metatable);
  lua_setmetatable(L, -2);
  lua_pushvalue(L, -1);
  lua_rawsetp(L, LUA_REGISTRYINDEX, device);
}

static int show_device(lua_State *L) {
  lua_getfield(L, 1, "name");
  lua_getfield(L, 1, "model");
  lua_pushfstring(L, "%s (%s)", lua_tostring(L, -2), lua_tostring(L, -1));
  return 1;
}

void gp_open_devices(lua_State *L) {
  lua_newtable(L);
  gp_set_string(L, "__name", "gpuprim device");
  lua_pushcfunction(L, show_device);
  lua_setfield(L, -2, "__tostring");
  lua_rawsetp(L, LUA_REGISTRYINDEX, &device_metatable);
}

static int list_devices(lua_State *L, gp_context *context) {
  gp_find_gpus(context);
  const gp_device *cpu = find_cpu(context);
  gp_check(L, context);
  lua_newtable(L);
  int count = 0;
  for (int k = 0; k < context->device_count; k++) {
    if (context->devices[k] == cpu) continue;
    gp_push_device(L, context->devices[k]);
    lua_rawseti(L, -2, ++count);
  }
  gp_push_device(L, cpu);
  lua_rawseti(L, -2, ++count);
  return 1;
}

static int current_device(lua_State *L, gp_context *context) {
  if (!lua_isnoneornil(L, 1))
    GP_REFUSE(L, context, "it takes no argument; switch devices with gp.use");
  gp_push_device(L, gp_current_device(L, context));
  return 1;
}

static int use_device(lua_State *L, gp_context *context) {
  gp_check_no_more(L, context, 1);
  gp_push_device(L, context->current = gp_check_device(L, context, 1));
  return 1;
}

// A device that has faulted says so again only while it is current.
int gp_bind_sync(lua_State *L, gp_context *context) {
  gp_device *current = gp_current_device(L, context);
  gp_wait_all(context, current);
  for (int k = 0; k < context->device_count; k++) {
    gp_device *device = context->devices[k];
    if (device != current && device->backend->is_working(device)) gp_wait_all(context, device);
  }
  return 0;
}

static int trim_devices(lua_State *L, gp_context *context) {
  (void)L;
  for (int k = 0; k < context->device_count; k++) gp_trim_device(context, context->devices[k]);
  gp_free_spare_cells(context);
  return 0;
}

const gp_binding gp_device_bindings[] = {
    {"devices", list_devices, false}, {"device", current_device, false}, {"use", use_device, false},
    {"sync", gp_bind_sync, false},    {"trim", trim_devices, false},     {0},
};
