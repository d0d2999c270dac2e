#include "bind/fetches.h"

#include "bind/classes.h"
#include "bind/devices.h"
#include "bind/handles.h"
#include "bind/items.h"
#include "bind/options.h"
#include "prim/fetch.h"

static const char fetch_tag[] = "gpuprim fetch";

enum { MAX_TABLE_ITEMS = 1 << 30 };

static const char outs_key = 0; // the script's own values for them, by their nodes

// Until the items are received they fill pinned memory, which a dropped fetch should not keep long.
static int fetch_into(lua_State *L, gp_context *context, gp_node *view, int index) {
  gp_node *out = gp_check_view(L, context, index, GP_WRITABLE | GP_ANY_DEVICE);
  gp_push_weak_table(L, &outs_key);
  lua_pushvalue(L, index);
  lua_rawsetp(L, -2, out);
  const gp_fetch *fetch = gp_start_fetch(context, view, out, NULL);
  gp_handle *handle = gp_push_handle(L, context, fetch_tag, fetch);
  if (fetch->items.staging) gp_set_weight(handle, 1 + gp_bytes(view) / 1024);
  return 1;
}

// The items follow the handle in its userdata, where the collector sees their size.
int gp_bind_fetch(lua_State *L, gp_context *context) {
  gp_node *view = gp_check_view(L, context, 1, GP_READABLE);
  gp_check_no_more(L, context, 2);
  lua_settop(L, 2);
  gp_push_named_options(L, context, 2, (const char *const[]){"out", NULL});
  gp_choose_device(L, context);
  if (!lua_isnil(L, 3)) return fetch_into(L, context, view, 3);
  if (view->length > MAX_TABLE_ITEMS)
    GP_REFUSE(L, context, "%lld items are past the limit of 2^30 for a table; fetch a slice",
              (long long)view->length);
  if (gp_bytes(view) > context->call->device->memory)
    gp_fail(context, GP_MEMORY,
            "%lld bytes are past the limit of the device's memory; fetch a slice",
            (long long)gp_bytes(view));
  gp_check(L, context);
  gp_handle *handle = lua_newuserdatauv(L, sizeof *handle + (size_t)gp_bytes(view), 0);
  *handle = (gp_handle){.context = context};
  lua_rawgetp(L, LUA_REGISTRYINDEX, fetch_tag);
  lua_setmetatable(L, -2);
  handle->object = gp_retain(gp_start_fetch(context, view, NULL, handle + 1));
  return 1;
}

static gp_fetch *check_fetch(lua_State *L, gp_context *context) {
  gp_fetch *fetch = gp_check_self(L, context, fetch_tag);
  gp_check_no_more(L, context, 1);
  return fetch;
}

static bool receive(lua_State *L, gp_context *context, gp_fetch *fetch, bool waits) {
  const bool has_come = gp_receive_fetch(context, fetch, waits);
  if (has_come) gp_set_weight(lua_touserdata(L, 1), 0);
  return has_come;
}

static int is_ready(lua_State *L, gp_context *context) {
  lua_pushboolean(L, receive(L, context, check_fetch(L, context), false));
  return 1;
}

static int wait_for_items(lua_State *L, gp_context *context) {
  gp_fetch *fetch = check_fetch(L, context);
  receive(L, context, fetch, true);
  const int64_t length = gp_fetched_length(context, fetch);
  gp_check(L, context);
  if (fetch->out) {
    gp_push_weak_table(L, &outs_key);
    if (lua_rawgetp(L, -1, fetch->out) == LUA_TNIL) gp_push_view(L, context, fetch->out, false);
    lua_pushinteger(L, length);
    return 2;
  }
  lua_createtable(L, (int)length, 0);
  for (int64_t k = 0; k < length; k++) {
    gp_push_item(L, fetch->type, (const char *)fetch->items.to + k * fetch->type->size);
    lua_rawseti(L, -2, k + 1);
  }
  return 1;
}

static int show_fetch(lua_State *L, gp_context *context) {
  const gp_fetch *fetch = gp_check_self(L, context, fetch_tag);
  lua_pushfstring(L, "fetch of %s%I %s from %s", fetch->count_type ? "up to " : "",
                  (lua_Integer)fetch->bound, fetch->type->name, fetch->device->name);
  return 1;
}

void gp_open_fetches(lua_State *L, gp_context *context) {
  static const gp_binding methods[] = {
      {"ready", is_ready, false}, {"wait", wait_for_items, false}, {0}};
  static const gp_binding show = {"tostring", show_fetch, false};
  gp_new_class(L, context, fetch_tag, &(gp_class){methods, &show, NULL});
}
