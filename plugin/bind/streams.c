// gp.stream, and what gp.flow needs beside it.
#include "bind/bindings.h"
#include "bind/classes.h"
#include "bind/devices.h"
#include "bind/fetches.h"
#include "bind/graphs.h"
#include "bind/handles.h"
#include "bind/options.h"
#include "bind/scopes.h"
#include "runtime/graph.h"
#include "runtime/stream.h"

#include <string.h>

static const char stream_tag[] = "gpuprim stream";

static void *check_engine_handle(lua_State *L, gp_context *context, int index) {
  void *handle = NULL;
  int64_t bytes = 0;
  if (lua_islightuserdata(L, index)) return lua_touserdata(L, index);
  if (!gp_to_ffi_pointer(L, index, &handle, &bytes))
    GP_REFUSE(L, context, "the handle must be a CUstream as a light userdata, not %s",
              gp_describe(L, index));
  return handle;
}

static int new_stream(lua_State *L, gp_context *context) {
  const bool is_borrowed = !lua_isnoneornil(L, 1) && !lua_istable(L, 1);
  void *handle = is_borrowed ? check_engine_handle(L, context, 1) : NULL;
  context->call->device = gp_read_options(L, context, lua_istable(L, 1) ? 1 : 2,
                                          (gp_option_rules){.allowed = GP_OPTION(device)})
                              .device;
  gp_choose_device(L, context);
  gp_device *device = context->call->device;
  gp_push_handle(L, context, stream_tag,
                 is_borrowed ? gp_stream_borrow(context, device, handle)
                             : gp_stream_new(context, device));
  return 1;
}

static gp_stream *check_stream(lua_State *L, gp_context *context, int last_argument) {
  gp_stream *stream = gp_check_self(L, context, stream_tag);
  gp_check_no_more(L, context, last_argument);
  gp_device_ready(context, stream->device);
  gp_check(L, context);
  return stream;
}

static void switch_back(gp_context *context, gp_device *device, gp_stream *before) {
  gp_release(context, gp_switch_stream(context, device, before));
  gp_release(context, before);
}

static int run(lua_State *L, gp_context *context) {
  gp_stream *stream = check_stream(L, context, 2);
  gp_check_function(L, context, 2);
  lua_settop(L, 2);
  gp_device *const device = stream->device, *const outer_device = context->current;
  gp_stream *const before = gp_switch_stream(context, device, stream);
  context->current = device;
  const bool raised = !gp_failed(context) && !gp_run_function(L, context, 2, LUA_MULTRET);
  context->current = outer_device;
  switch_back(context, device, before);
  return raised ? lua_error(L) : lua_gettop(L) - 2;
}

static int sync_stream(lua_State *L, gp_context *context) {
  gp_stream *stream = check_stream(L, context, 1);
  gp_wait_for_stream(context, stream, true);
  return 0;
}

static int is_done(lua_State *L, gp_context *context) {
  gp_stream *stream = check_stream(L, context, 1);
  lua_pushboolean(L, gp_wait_for_stream(context, stream, false));
  return 1;
}

static int read_field(lua_State *L, gp_context *context) {
  const gp_stream *stream = gp_check_self(L, context, stream_tag);
  if (lua_type(L, 2) != LUA_TSTRING || strcmp(lua_tostring(L, 2), "device") != 0) return 0;
  gp_push_device(L, stream->device);
  return 1;
}

static int show_stream(lua_State *L, gp_context *context) {
  const gp_stream *stream = gp_check_self(L, context, stream_tag);
  const gp_device *device = stream->device;
  lua_pushfstring(L, "%sstream on %s",
                  device->queues.at[stream->queue].is_borrowed ? "engine's " : "", device->name);
  return 1;
}

// Orders the current stream as if it read or wrote the view.
static int touch(lua_State *L, gp_context *context) {
  gp_use_node(context, gp_check_view(L, context, 1, 0), lua_toboolean(L, 2));
  return 0;
}

static int read_only(lua_State *L, gp_context *context) {
  const gp_node *buffer = gp_check_view(L, context, 1, GP_READABLE);
  if (!buffer->memory)
    GP_REFUSE(L, context, "expected a buffer, not a view that computes its items; copy it first");
  gp_parts parts = gp_parts_of(buffer);
  parts.memory = gp_read_only(context, buffer->memory);
  gp_push_view(L, context, gp_node_new(context, buffer->kind, &parts), false);
  return 1;
}

// A number that only the innermost open recording has, or nothing.
static int recording(lua_State *L, gp_context *context) {
  if (!context->recording) return 0;
  lua_pushinteger(L, gp_recording_number(context, false));
  return 1;
}

static int async_errors(lua_State *L, gp_context *context) {
  lua_pushinteger(L, context->async_errors);
  return 1;
}

const gp_binding gp_stream_bindings[] = {{"stream", new_stream, false},
                                         {"record", gp_bind_record, false},
                                         {"loop", gp_bind_loop, false},
                                         {"fetch", gp_bind_fetch, true},
                                         {0}};

void gp_open_streams(lua_State *L, gp_context *context) {
  static const gp_binding methods[] = {
      {"run", run, false}, {"sync", sync_stream, false}, {"done", is_done, false}, {0}};
  static const gp_binding for_flows[] = {{"touch", touch, false},
                                         {"read_only", read_only, false},
                                         {"recording", recording, false},
                                         {"async_errors", async_errors, false},
                                         {0}};
  static const gp_binding field = {"stream", read_field, false},
                          show = {"tostring", show_stream, false};
  gp_new_class(L, context, stream_tag, &(gp_class){methods, &show, &field});
  gp_set_bindings(L, context, for_flows);
  gp_open_graphs(L, context);
  gp_open_fetches(L, context);
}
