// Running a function of the script's, and gp.time.
#include "bind/scopes.h"

#include "bind/bindings.h"
#include "bind/devices.h"
#include "runtime/device.h"

void gp_check_function(lua_State *L, gp_context *context, int index) {
  if (!lua_isfunction(L, index))
    GP_REFUSE(L, context, "expected a function, not %s", gp_describe(L, index));
}

bool gp_run_function(lua_State *L, gp_context *context, int index, int results) {
  gp_call *call = context->call;
  gp_device *device = context->current;
  lua_pushvalue(L, index);
  context->call = call->outer;
  gp_restore_float_mode(&call->hosts_float_mode);
  const bool returned = lua_pcall(L, 0, results, 0) == LUA_OK;
  call->hosts_float_mode = gp_enter_standard_float_mode();
  context->call = call;
  if (!returned) context->current = device;
  return returned;
}

static int time_function(lua_State *L, gp_context *context) {
  gp_check_function(L, context, 1);
  gp_check_no_more(L, context, 1);
  gp_device *device = gp_current_device(L, context);
  void *timer =
      gp_device_ready(context, device) ? device->backend->start_timer(context, device) : NULL;
  const bool raised = !gp_failed(context) && !gp_run_function(L, context, 1, 0);
  if (raised) gp_fail(context, GP_STATE, "the function raised"); // so that nothing waits
  const double seconds = device->backend->stop_timer(context, device, timer);
  if (raised) return lua_error(L);
  lua_pushnumber(L, seconds);
  return 1;
}

const gp_binding gp_scope_bindings[] = {{"time", time_function, false}, {0}};
