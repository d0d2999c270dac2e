#include "bind/foreign.h"

#include "bind/bindings.h"
#include "bind/devices.h"
#include "bind/handles.h"
#include "bind/options.h"
#include "bind/types.h"
#include "foreign/dlpack.h"
#include "foreign/share.h"

void *gp_check_pointer(lua_State *L, gp_context *context, int index) {
  void *address = lua_touserdata(L, index);
  int64_t bytes = 0;
  if (!lua_islightuserdata(L, index) &&
      (lua_type(L, index) == LUA_TNUMBER || !gp_to_ffi_pointer(L, index, &address, &bytes)))
    GP_REFUSE(L, context, "a pointer is a light userdata, or one of LuaJIT's FFI, not %s",
              gp_describe(L, index));
  return address;
}

static const char *push_home(lua_State *L, const gp_location *location) {
  return location->kind == GP_IN_GPU ? lua_pushfstring(L, "cuda:%d", location->ordinal)
                                     : lua_pushfstring(L, "cpu");
}

// Managed memory is at home anywhere. A program that names the CPU, and has asked for no GPU so
// far, is taken at its word: starting the driver is slow, and rules out a fork.
static void place(lua_State *L, gp_context *context, gp_foreign *items) {
  const gp_device *named = context->call->device;
  if (!named || context->gpus_probed) items->location = gp_locate(items->data);
  if (items->location.kind == GP_IN_MANAGED) gp_find_gpus(context);
  if (named) return;
  if (items->location.kind == GP_IN_MANAGED || !items->data) {
    gp_choose_device(L, context);
    return;
  }
  push_home(L, &items->location);
  context->call->device = gp_check_device(L, context, -1);
  lua_pop(L, 1);
}

void gp_push_foreign(lua_State *L, gp_context *context, gp_foreign *items, gp_owner owner) {
  place(L, context, items);
  gp_share *share = gp_share_new(context);
  gp_push_view(L, context,
               gp_wrap(context, items, (gp_owner){.release = gp_share_drop, .closure = share}),
               true);
  gp_share_set_owner(share, owner);
}

static int wrap(lua_State *L, gp_context *context) {
  enum { POINTER = 1, DEVICE = 5, OWNER };
  static const char *const names[] = {"device", "owner", NULL};
  gp_check_no_more(L, context, 4);
  lua_settop(L, 4);
  gp_foreign items = {.data = gp_check_pointer(L, context, POINTER)};
  items.type = gp_check_type(L, context, 2);
  items.length = gp_check_length(L, context, 3, "the length");
  int64_t room = INT64_MAX;
  const bool is_ffi = gp_to_ffi_pointer(L, POINTER, &items.data, &room);
  if (items.length * items.type->size > room)
    GP_REFUSE(L, context, "%lld items of %s do not fit the %lld bytes of this cdata",
              (long long)items.length, items.type->name, (long long)room);
  gp_push_named_options(L, context, 4, names);
  if (!lua_isnil(L, DEVICE)) context->call->device = gp_check_device(L, context, DEVICE);

  if (lua_isnil(L, OWNER) && !is_ffi) {
    gp_push_foreign(L, context, &items, (gp_owner){0});
  } else {
    place(L, context, &items);
    lua_pushvalue(L, POINTER); // a cdata may own its memory too
    gp_push_view(L, context, gp_wrap(context, &items, gp_anchor(L, context, 2)), true);
  }
  return 1;
}

static int pointer(lua_State *L, gp_context *context) {
  gp_check_no_more(L, context, 1);
  lua_pushlightuserdata(L, gp_expose(context, gp_check_view(L, context, 1, 0)));
  return 1;
}

static int pointer_info(lua_State *L, gp_context *context) {
  static const char *const kinds[] = {[GP_IN_HOST] = "host",
                                      [GP_IN_PINNED] = "pinned",
                                      [GP_IN_MANAGED] = "managed",
                                      [GP_IN_GPU] = "device"};
  gp_check_no_more(L, context, 1);
  const gp_location location = gp_locate(gp_check_pointer(L, context, 1));
  gp_find_gpus(context);
  lua_newtable(L);
  lua_pushstring(L, kinds[location.kind]);
  lua_setfield(L, -2, "kind");
  if (location.kind != GP_IN_MANAGED) {
    push_home(L, &location);
    lua_setfield(L, -2, "device");
  }
  lua_newtable(L);
  int count = 0;
  for (int k = 0; k < context->device_count; k++) {
    const gp_device *device = context->devices[k];
    if (!gp_is_cuda(&device->target) || !gp_reaches(device, &location)) continue;
    lua_pushstring(L, device->name);
    lua_rawseti(L, -2, ++count);
  }
  if (location.kind != GP_IN_GPU) {
    lua_pushliteral(L, "cpu");
    lua_rawseti(L, -2, ++count);
  }
  lua_setfield(L, -2, "reachable");
  return 1;
}

int gp_bind_dlpack(lua_State *L, gp_context *context) {
  gp_check_no_more(L, context, 1);
  gp_node *view = gp_check_view(L, context, 1, GP_READABLE);
  gp_choose_device(L, context);
  lua_pushlightuserdata(L, gp_tensor_new(context, view));
  return 1;
}

int gp_bind_from_dlpack(lua_State *L, gp_context *context) {
  gp_check_no_more(L, context, 1);
  gp_tensor *tensor = gp_check_pointer(L, context, 1);
  if (!tensor) GP_REFUSE(L, context, "the pointer to the tensor is NULL");
  gp_foreign items;
  char device[24];
  gp_tensor_read(context, tensor, &items, device);
  gp_check(L, context);
  lua_pushstring(L, device);
  context->call->device = gp_check_device(L, context, -1);
  gp_push_foreign(L, context, &items, (gp_owner){.release = gp_tensor_delete, .closure = tensor});
  return 1;
}

const gp_binding gp_foreign_bindings[] = {
    {"wrap", wrap, false},
    {"pointer", pointer, true},
    {"pointer_info", pointer_info, false},
    {"dlpack", gp_bind_dlpack, true},
    {"from_dlpack", gp_bind_from_dlpack, false},
    {0},
};
