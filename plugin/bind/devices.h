// Devices in Lua, and the choice among them.
#pragma once

#include "bind/call.h"
#include "runtime/device.h"

// Finds the default on first use.
gp_device *gp_current_device(lua_State *L, gp_context *context);
// Settles where the call runs: where its buffers are, else on the current device.
void gp_choose_device(lua_State *L, gp_context *context);
// From a name or a device object.
gp_device *gp_check_device(lua_State *L, gp_context *context, int index);
void gp_push_device(lua_State *L, const gp_device *device);
// Adds the GPUs to the context, once.
void gp_find_gpus(gp_context *context);

extern const gp_binding gp_device_bindings[];
void gp_open_devices(lua_State *L);
