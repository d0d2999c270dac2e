// The functions of gpuprim.h. Each is a binding, whose last argument points to its own from C.
#include "bind/bindings.h"
#include "bind/devices.h"
#include "bind/foreign.h"
#include "bind/handles.h"
#include "bind/types.h"
#include "include/gpuprim.h"
#include "prim/call.h"
#include "runtime/stream.h"

#include <string.h>

// The files of lua/ that scripts can reach, which the build embeds in the static library.
extern const char *const gp_script_names[], *const gp_script_texts[];
extern const int gp_script_count;

static int load_script(lua_State *L) {
  const lua_Integer script = lua_tointeger(L, lua_upvalueindex(1));
  const char *text = gp_script_texts[script];
  const char *name = lua_pushfstring(L, "=%s", gp_script_names[script]);
  if (luaL_loadbuffer(L, text, strlen(text), name) != LUA_OK) return lua_error(L);
  lua_call(L, 0, 1);
  return 1;
}

static int preload_and_require(lua_State *L) {
  if (lua_getfield(L, LUA_REGISTRYINDEX, "_PRELOAD") != LUA_TTABLE)
    return luaL_error(L, "gpuprim state error: gpuprim_open: call luaL_openlibs first");
  lua_pushcfunction(L, luaopen_gpuprim_core);
  lua_setfield(L, -2, "gpuprim.core");
  for (int script = 0; script < gp_script_count; script++) {
    lua_pushinteger(L, script);
    lua_pushcclosure(L, load_script, 1);
    lua_setfield(L, -2, gp_script_names[script]);
  }
  lua_getglobal(L, "require");
  lua_pushliteral(L, "gpuprim");
  lua_call(L, 1, 1);
  return 1;
}

int gpuprim_open(lua_State *L) {
  lua_pushcfunction(L, preload_and_require);
  return lua_pcall(L, 0, 1, 0);
}

typedef struct request {
  const gp_binding *binding;
  const char *device;
  void *pointer;
} request;

static int enter(lua_State *L) {
  const request *asked = lua_touserdata(L, 2);
  gp_context *context = gp_context_of(L);
  if (!context)
    return luaL_error(L, "gpuprim state error: %s: call gpuprim_open first", asked->binding->name);
  gp_push_binding(L, context, asked->binding);
  lua_insert(L, 1);
  lua_call(L, 2, 1);
  return 1;
}

// Calls the binding with the value at `index`, or nil for 0, and the request.
static int call(lua_State *L, int index, request asked, int results) {
  if (index)
    lua_pushvalue(L, index);
  else
    lua_pushnil(L);
  lua_pushcfunction(L, enter);
  lua_insert(L, -2);
  lua_pushlightuserdata(L, &asked);
  return lua_pcall(L, 2, results, 0);
}

// Also makes the device that it names the call's.
static void *take_request(lua_State *L, gp_context *context) {
  const request *asked = lua_touserdata(L, 2);
  if (asked->device) {
    lua_pushstring(L, asked->device);
    context->call->device = gp_check_device(L, context, -1);
  }
  lua_settop(L, 1);
  return asked->pointer;
}

static int push_buffer(lua_State *L, gp_context *context) {
  const gpuprim_buffer *buffer = take_request(L, context);
  if (buffer->type) lua_pushstring(L, buffer->type);
  gp_foreign items = {
      .data = buffer->data, .type = gp_check_type(L, context, -1), .read_only = buffer->read_only};
  lua_pushinteger(L, buffer->length);
  items.length = gp_check_length(L, context, -1, "the length");
  if (buffer->item_size && buffer->item_size != (size_t)items.type->size)
    GP_REFUSE(L, context,
              "the engine's items have %zu bytes, but %s has %lld; match them with gp.struct's "
              "offset and size",
              buffer->item_size, items.type->name, (long long)items.type->size);
  gp_push_foreign(L, context, &items,
                  (gp_owner){.release = buffer->release, .closure = buffer->owner});
  return 1;
}

int gpuprim_push_buffer(lua_State *L, const gpuprim_buffer *buffer) {
  static const gp_binding binding = {"gpuprim_push_buffer", push_buffer, false};
  const int type = buffer->type ? 0 : lua_gettop(L);
  const int status = call(L, type, (request){&binding, buffer->device, (void *)buffer}, 1);
  if (type) lua_remove(L, type);
  return status;
}

static int to_buffer(lua_State *L, gp_context *context) {
  gpuprim_buffer *buffer = take_request(L, context);
  const gp_node *view = gp_settle(context, gp_check_view(L, context, 1, 0));
  void *data = gp_expose(context, view);
  gp_check(L, context);
  *buffer = (gpuprim_buffer){.data = data,
                             .length = view->length,
                             .type = view->type->name,
                             .item_size = (size_t)view->type->size,
                             .device = view->device->name,
                             .read_only = view->memory->read_only};
  return 0;
}

int gpuprim_to_buffer(lua_State *L, int index, gpuprim_buffer *buffer) {
  static const gp_binding binding = {"gpuprim_to_buffer", to_buffer, false};
  return call(L, index, (request){&binding, NULL, buffer}, 0);
}

static int push_dlpack(lua_State *L, gp_context *context) {
  lua_pushlightuserdata(L, take_request(L, context));
  lua_replace(L, 1);
  return gp_bind_from_dlpack(L, context);
}

int gpuprim_push_dlpack(lua_State *L, struct DLManagedTensorVersioned *tensor) {
  static const gp_binding binding = {"gpuprim_push_dlpack", push_dlpack, false};
  return call(L, 0, (request){&binding, NULL, tensor}, 1);
}

static int to_dlpack(lua_State *L, gp_context *context) {
  struct DLManagedTensorVersioned **tensor = take_request(L, context);
  gp_bind_dlpack(L, context);
  *tensor = lua_touserdata(L, -1);
  return 0;
}

int gpuprim_to_dlpack(lua_State *L, int index, struct DLManagedTensorVersioned **tensor) {
  static const gp_binding binding = {"gpuprim_to_dlpack", to_dlpack, false};
  return call(L, index, (request){&binding, NULL, tensor}, 0);
}

static int use_context(lua_State *L, gp_context *context) {
  void *theirs = take_request(L, context);
  gp_choose_device(L, context);
  gp_gpu_borrow_context(context, context->call->device, theirs);
  return 0;
}

int gpuprim_use_context(lua_State *L, const char *device, struct CUctx_st *context) {
  static const gp_binding binding = {"gpuprim_use_context", use_context, false};
  return call(L, 0, (request){&binding, device, context}, 0);
}

static int use_stream(lua_State *L, gp_context *context) {
  void *handle = take_request(L, context);
  gp_choose_device(L, context);
  gp_device *device = context->call->device;
  gp_stream *stream = handle ? gp_stream_borrow(context, device, handle) : NULL;
  gp_check(L, context);
  gp_release(context, gp_switch_stream(context, device, stream));
  return 0;
}

int gpuprim_use_stream(lua_State *L, const char *device, struct CUstream_st *stream) {
  static const gp_binding binding = {"gpuprim_use_stream", use_stream, false};
  return call(L, 0, (request){&binding, device, stream}, 0);
}

int gpuprim_sync(lua_State *L) {
  static const gp_binding binding = {"gpuprim_sync", gp_bind_sync, false};
  return call(L, 0, (request){&binding, NULL, NULL}, 0);
}
