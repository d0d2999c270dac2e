// What lua/gpuprim/mpi/nccl.lua is built on. All of it works on the current device.
#include "bind/classes.h"
#include "bind/devices.h"
#include "bind/foreign.h"
#include "bind/internal.h"
#include "cuda/nccl_link.h"

#include <string.h>

static const char link_tag[] = "gpuprim NCCL link";

static gp_device *ready_device(lua_State *L, gp_context *context) {
  gp_choose_device(L, context);
  gp_device_ready(context, context->call->device);
  gp_check(L, context);
  return context->call->device;
}

static int nccl_address(lua_State *L, gp_context *context) {
  const int64_t address = gp_nccl_address(context, ready_device(L, context));
  lua_pushinteger(L, address);
  return address >= 0;
}

static int nccl_id(lua_State *L, gp_context *context) {
  const gp_nccl_id id = gp_nccl_new_id(context, ready_device(L, context));
  lua_pushlstring(L, id.bytes, sizeof id);
  return 1;
}

static int nccl_connect(lua_State *L, gp_context *context) {
  gp_nccl_id id;
  if (lua_type(L, 1) != LUA_TSTRING || lua_rawlen(L, 1) != sizeof id)
    GP_REFUSE(L, context, "expected an id of NCCL's, not %s", gp_describe(L, 1));
  memcpy(&id, lua_tostring(L, 1), sizeof id);
  const int rank = (int)gp_check_length(L, context, 2, "the rank"),
            size = (int)gp_check_length(L, context, 3, "the size");
  gp_push_handle(L, context, link_tag,
                 gp_nccl_connect(context, ready_device(L, context), id, rank, size));
  return 1;
}

static int nccl_exchange(lua_State *L, gp_context *context) {
  const gp_nccl_link *link = gp_check_self(L, context, link_tag);
  ready_device(L, context);
  gp_nccl_exchange(context, link, gp_check_pointer(L, context, 2), gp_check_pointer(L, context, 3),
                   gp_check_pointer(L, context, 4));
  return 0;
}

void gp_add_nccl(lua_State *L, gp_context *context) {
  static const gp_binding bindings[] = {{"nccl_address", nccl_address, false},
                                        {"nccl_id", nccl_id, false},
                                        {"nccl_connect", nccl_connect, false},
                                        {"nccl_exchange", nccl_exchange, false},
                                        {0}};
  gp_new_handle_type(L, link_tag);
  lua_pop(L, 1);
  gp_set_bindings(L, context, bindings);
}
