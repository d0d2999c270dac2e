// Making buffers, and reading, writing and freeing them and their views.
#include "bind/bindings.h"
#include "bind/devices.h"
#include "bind/handles.h"
#include "bind/internal.h"
#include "bind/items.h"
#include "bind/options.h"
#include "bind/types.h"
#include "prim/copy.h"

#include <string.h>

enum { MAX_TABLE_ITEMS = 1 << 30 };

static int make_buffer(lua_State *L, gp_context *context, bool initialised) {
  const gp_type *type = gp_check_type(L, context, 1);
  context->call->device =
      gp_read_options(L, context, 3, (gp_option_rules){.allowed = GP_OPTION(device)}).device;
  gp_node *buffer = NULL;
  int64_t size = 0;
  if (initialised &&
      (lua_istable(L, 2) || lua_type(L, 2) == LUA_TSTRING || gp_to_ffi_value(L, 2, &size))) {
    buffer = gp_upload_items(L, context, 2, type);
  } else {
    const int64_t length = gp_check_length(L, context, 2, "the length");
    gp_choose_device(L, context);
    buffer = gp_empty(context, type, length);
    if (initialised) gp_zero(context, context->call->device, gp_address(buffer), gp_bytes(buffer));
    if (buffer->memory) buffer->memory->is_blank = !initialised;
  }
  gp_push_view(L, context, buffer, true);
  return 1;
}

static int new_buffer(lua_State *L, gp_context *context) { return make_buffer(L, context, true); }
static int new_empty(lua_State *L, gp_context *context) { return make_buffer(L, context, false); }

// The first argument, with its count settled and the device chosen.
static gp_node *settled_self(lua_State *L, gp_context *context, unsigned uses) {
  gp_node *view = gp_check_view(L, context, 1, uses);
  gp_choose_device(L, context);
  view = gp_settle(context, view);
  gp_check(L, context);
  return view;
}

static const char *download(lua_State *L, gp_context *context, gp_node *view) {
  if (gp_bytes(view) > context->call->device->memory)
    gp_fail(context, GP_MEMORY,
            "%lld bytes are past the limit of the device's memory; read a slice",
            (long long)gp_bytes(view));
  char *items = gp_temporary(context, (size_t)gp_bytes(view));
  gp_download(context, view, items);
  gp_check(L, context);
  return items;
}

static int to_table(lua_State *L, gp_context *context) {
  gp_check_no_more(L, context, 1);
  gp_node *view = settled_self(L, context, GP_READABLE);
  if (view->length > MAX_TABLE_ITEMS)
    GP_REFUSE(L, context, "%lld items are past the limit of 2^30 for a table; read a slice",
              (long long)view->length);
  const char *items = download(L, context, view);
  lua_createtable(L, (int)view->length, 0);
  for (int64_t k = 0; k < view->length; k++) {
    gp_push_item(L, view->type, items + k * view->type->size);
    lua_rawseti(L, -2, k + 1);
  }
  return 1;
}

static int to_bytes(lua_State *L, gp_context *context) {
  gp_check_no_more(L, context, 1);
  gp_node *view = settled_self(L, context, GP_READABLE);
  lua_pushlstring(L, download(L, context, view), (size_t)gp_bytes(view));
  return 1;
}

static int set_items(lua_State *L, gp_context *context) {
  gp_check_no_more(L, context, 2);
  gp_node *view = settled_self(L, context, GP_WRITABLE);
  const gp_items items = gp_check_items(L, context, 2, view->type);
  if (items.length != view->length)
    GP_REFUSE(L, context, "%lld items were given for %lld; set a slice to change a part",
              (long long)items.length, (long long)view->length);
  gp_check_alive(context, view);
  gp_check_uses(context, &(gp_uses){.outputs = {view}});
  gp_upload(context, view, items.bytes);
  lua_settop(L, 1);
  return 1;
}

static int fill(lua_State *L, gp_context *context) {
  gp_check_no_more(L, context, 2);
  gp_node *view = gp_check_view(L, context, 1, GP_WRITABLE);
  const gp_node *value = gp_check_value(L, context, 2, view->type, "the value");
  gp_choose_device(L, context);
  gp_copy(context, gp_constant(context, view->type, value->words, view->length),
          &(gp_options){.out = {view}});
  lua_settop(L, 1);
  return 1;
}

static int copy(lua_State *L, gp_context *context) {
  gp_node *view = gp_check_view(L, context, 1, GP_READABLE);
  const gp_options options = gp_read_options(
      L, context, 2,
      (gp_option_rules){.allowed = GP_OPTION(out) | GP_OPTION(type) | GP_OPTION(device)});
  if (!view->device)
    gp_run_on(context,
              options.out[0] && options.out[0]->device ? options.out[0]->device : options.device);
  gp_choose_device(L, context);
  return gp_push_results(L, context, 2, &options, gp_copy(context, view, &options));
}

// Also __close, so it is no binding: it never fails on a handle, even while the state is closing.
static int free_view(lua_State *L) {
  gp_handle *handle = gp_to_handle(L, 1, gp_view_tag);
  if (!handle)
    return luaL_error(L, "gpuprim argument error: free: expected a buffer or view, not %s",
                      gp_describe(L, 1));
  if (handle->context->closed) return 0;
  if (handle->owned) gp_free(handle->context, handle->owned);
  gp_release(handle->context, handle->object);
  handle->object = handle->owned = NULL;
  return 0;
}

static int length(lua_State *L, gp_context *context) {
  lua_pushinteger(L, gp_settle(context, gp_check_view(L, context, 1, 0))->length);
  return 1;
}

// What NumPy would take as a mask, or as several positions.
static bool is_many(lua_State *L, int index) {
  return lua_istable(L, index) || lua_isfunction(L, index) || gp_is_view(L, index);
}

static int read_item(lua_State *L, gp_context *context) {
  const char *key = lua_type(L, 2) == LUA_TSTRING ? lua_tostring(L, 2) : "";
  if (strcmp(key, "type") == 0) {
    gp_push_type(L, context, gp_check_view(L, context, 1, 0)->type);
    return 1;
  }
  if (strcmp(key, "device") == 0) {
    gp_check_view(L, context, 1, 0);
    gp_choose_device(L, context);
    gp_push_device(L, context->call->device);
    return 1;
  }
  if (is_many(L, 2))
    GP_REFUSE(L, context,
              "a position is one number, not %s; write x:select(mask), x:gather(positions) or "
              "x:slice(i, j)",
              gp_describe(L, 2));
  if (lua_type(L, 2) != LUA_TNUMBER) return 0;
  gp_node *view = settled_self(L, context, GP_READABLE);
  const int64_t position = lua_tointeger(L, 2); // 0 unless it is whole
  if (position < 1 || position > view->length) return 0;
  gp_push_item(L, view->type, download(L, context, gp_slice(context, view, position - 1, 1)));
  return 1;
}

static int write_item(lua_State *L, gp_context *context) {
  if (is_many(L, 2))
    GP_REFUSE(L, context,
              "a position is one number, not %s; write x:gather(positions):fill(v). The positions "
              "of a mask are gp.range(1, #x):select(mask)",
              gp_describe(L, 2));
  gp_node *view = settled_self(L, context, GP_WRITABLE);
  const int64_t position = gp_check_integer(L, context, 2, "a position");
  if (position < 1 || position > view->length)
    GP_REFUSE(L, context, "position %lld is out of range; positions go from 1 to %lld",
              (long long)position, (long long)view->length);
  const gp_node *value = gp_check_value(L, context, 3, view->type, "the value");
  gp_check_alive(context, view);
  gp_upload(context, gp_slice(context, view, position - 1, 1), value->words);
  return 0;
}

// The first argument, if it is a buffer that no call could find fault with.
static const gp_node *to_sound_buffer(lua_State *L) {
  const gp_handle *handle = gp_to_handle(L, 1, gp_view_tag);
  const gp_node *view = handle && !handle->context->closed ? handle->object : NULL;
  return view && view->memory && !view->memory->freed && !view->count ? view : NULL;
}

// A method is found without entering a call, as that comes before every primitive. So are most
// types.
static int index_view(lua_State *L) {
  lua_settop(L, 2);
  lua_pushvalue(L, 2);
  if (lua_rawget(L, lua_upvalueindex(3)) != LUA_TNIL) return 1;
  lua_pop(L, 1);
  const gp_node *buffer = lua_rawequal(L, 2, lua_upvalueindex(4)) ? to_sound_buffer(L) : NULL;
  return buffer && gp_push_known_type(L, buffer->type) ? 1 : gp_enter(L);
}

// Likewise, most lengths need none of a call's machinery.
static int measure_view(lua_State *L) {
  const gp_node *buffer = to_sound_buffer(L);
  if (!buffer) return gp_enter(L);
  lua_pushinteger(L, buffer->length);
  return 1;
}

// What tostring says before the items: whether it is a buffer, a view, write-only or freed.
static int kind_of(lua_State *L, gp_context *context) {
  const gp_node *view = gp_check_view(L, context, 1, 0);
  lua_pushstring(L, gp_is_buffer(view) && !view->count ? "buffer"
                    : view->readable                   ? "view"
                                                       : "write-only view");
  return 1;
}

void gp_open_buffers(lua_State *L, gp_context *context) {
  static const gp_binding read = {"x[i]", read_item, false},
                          write = {"x[i] = v", write_item, false}, measure = {"#x", length, false},
                          kind = {"tostring", kind_of, false};
  const int table = lua_gettop(L);
  lua_pushcfunction(L, free_view);
  lua_setfield(L, table, "free");

  gp_new_handle_type(L, gp_view_tag);
  lua_pushlightuserdata(L, context);
  lua_pushlightuserdata(L, (void *)&read);
  lua_pushvalue(L, table);
  lua_pushliteral(L, "type");
  lua_pushcclosure(L, index_view, 4);
  lua_setfield(L, -2, "__index");
  gp_set_binding(L, context, "__newindex", &write);
  lua_pushlightuserdata(L, context);
  lua_pushlightuserdata(L, (void *)&measure);
  lua_pushcclosure(L, measure_view, 2);
  lua_setfield(L, -2, "__len");
  gp_set_binding(L, context, "kind_of", &kind);
  gp_open_arithmetic(L, context);
  lua_pushcfunction(L, free_view);
  lua_setfield(L, -2, "__close");
  gp_push_internal(L, context);
  lua_pushvalue(L, table);
  lua_setfield(L, -2, "methods");
  lua_setfield(L, -2, "internal");
  lua_pop(L, 1);
}

const gp_binding gp_buffer_bindings[] = {
    {"buffer", new_buffer, false}, {"empty", new_empty, false},
    {"totable", to_table, true},   {"bytes", to_bytes, true},
    {"set", set_items, true},      {"fill", fill, true},
    {"copy", copy, true},          {0},
};
