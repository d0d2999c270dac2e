#include "bind/graphs.h"

#include "bind/classes.h"
#include "bind/devices.h"
#include "bind/handles.h"
#include "bind/options.h"
#include "bind/scopes.h"
#include "prim/loop.h"
#include "prim/record.h"

static const char graph_tag[] = "gpuprim graph";

enum { DEFAULT_MAX_TURNS = 1 << 24 };

// Raises what the function raises.
static gp_graph *record_function(lua_State *L, gp_context *context, int index, bool in_background) {
  gp_graph *graph = gp_open_recording(context, in_background);
  if (!graph) gp_leave(L);
  const bool returned = gp_run_function(L, context, index, 0);
  gp_end_recording(context);
  if (!returned) lua_error(L);
  return graph;
}

int gp_bind_record(lua_State *L, gp_context *context) {
  static const char *const names[] = {"background", NULL};
  gp_check_function(L, context, 1);
  gp_check_no_more(L, context, 2);
  lua_settop(L, 2);
  gp_push_named_options(L, context, 2, names);
  const bool in_background = !lua_isnil(L, 3) && gp_check_boolean(L, context, 3, "background");
  if (context->recording)
    gp_fail(context, GP_STATE,
            "it cannot be called inside record or loop; record first, and launch the graph there");
  gp_graph *graph = record_function(L, context, 1, in_background);
  gp_prepare_graph(context, graph);
  gp_set_weight(gp_push_handle(L, context, graph_tag, graph), 1 + graph->steps);
  return 1;
}

int gp_bind_loop(lua_State *L, gp_context *context) {
  static const char *const names[] = {"max", NULL};
  gp_node *flag = gp_check_view(L, context, 1, GP_READABLE);
  gp_check_function(L, context, 2);
  gp_check_no_more(L, context, 3);
  lua_settop(L, 3);
  gp_push_named_options(L, context, 3, names);
  const int64_t max = lua_isnil(L, 4) ? DEFAULT_MAX_TURNS : gp_check_integer(L, context, 4, "max");
  if (max < 0) GP_REFUSE(L, context, "max must not be negative, but is %lld", (long long)max);
  gp_choose_device(L, context);
  gp_check_loop(context, flag);
  gp_loop(context, flag, record_function(L, context, 2, gp_records_in_background(context)), max);
  return 0;
}

static int launch(lua_State *L, gp_context *context) {
  gp_graph *graph = gp_check_self(L, context, graph_tag);
  gp_check_no_more(L, context, 1);
  gp_launch_graph(context, graph);
  return 0;
}

static int ready(lua_State *L, gp_context *context) {
  gp_graph *graph = gp_check_self(L, context, graph_tag);
  gp_check_no_more(L, context, 1);
  lua_pushboolean(L, gp_complete_graph(context, graph, false));
  return 1;
}

// Also __close, so it is no binding: it never fails on a handle, even while the state is closing.
static int free_graph(lua_State *L) {
  gp_handle *handle = gp_to_handle(L, 1, graph_tag);
  if (!handle)
    return luaL_error(L, "gpuprim argument error: free: expected a %s, not %s", graph_tag,
                      gp_describe(L, 1));
  void *graph = handle->object;
  handle->object = NULL;
  gp_set_weight(handle, 0);
  if (!handle->context->closed) gp_release(handle->context, graph);
  return 0;
}

static int show_graph(lua_State *L, gp_context *context) {
  const gp_handle *handle = gp_to_handle(L, 1, graph_tag);
  const gp_graph *graph = handle && !handle->object ? NULL : gp_check_self(L, context, graph_tag);
  if (!graph || !graph->calls)
    lua_pushstring(L, graph ? "empty graph" : "freed graph");
  else
    lua_pushfstring(L, "graph of %d call%s on %s", (int)graph->calls, graph->calls == 1 ? "" : "s",
                    graph->device->name);
  return 1;
}

void gp_open_graphs(lua_State *L, gp_context *context) {
  static const gp_binding methods[] = {{"launch", launch, false}, {"ready", ready, false}, {0}};
  static const gp_binding show = {"tostring", show_graph, false};
  gp_new_class(L, context, graph_tag, &(gp_class){methods, &show, NULL});
  lua_pushcfunction(L, free_graph);
  lua_setfield(L, -2, "__close");
  lua_getfield(L, -1, "__index");
  lua_pushcfunction(L, free_graph);
  lua_setfield(L, -2, "free");
}
