#include "bind/handles.h"

#include "bind/devices.h"
#include "bind/items.h"
#include "expr/grid.h"
#include "expr/operator.h"
#include "prim/concat.h"
#include "prim/copy.h"

const char gp_view_tag[] = "gpuprim buffer";

bool gp_is_view(lua_State *L, int index) { return gp_to_handle(L, index, gp_view_tag); }

void gp_count_parameters(lua_State *L, gp_context *context, int count) {
  context->call->parameters += count;
  if (context->call->parameters > GP_MAX_PARAMETERS)
    GP_REFUSE(L, context, "the call has %d parameters, with those of its views; the limit is %d",
              context->call->parameters, GP_MAX_PARAMETERS);
}

gp_node *gp_check_view(lua_State *L, gp_context *context, int index, unsigned uses) {
  const gp_handle *handle = gp_to_handle(L, index, gp_view_tag);
  if (!handle)
    GP_REFUSE(L, context, "expected a buffer or view, not %s%s", gp_describe(L, index),
              lua_istable(L, index) ? "; make one with gp.buffer(type, table)"
              : index == 1          ? "; call methods with ':'"
                                    : "");
  if (!handle->object) {
    gp_fail(context, GP_STATE, "a buffer or view is used after it was freed");
    gp_leave(L);
  }
  gp_node *view = gp_hold(context, handle->object);
  gp_check_alive(context, view);
  if (uses & GP_READABLE && !view->readable)
    gp_fail(context, GP_ARGUMENT,
            "this view can only be written (it has onwrite or discard in it), but the call would "
            "read it");
  if (uses & GP_WRITABLE && !view->writable)
    gp_fail(context, GP_ARGUMENT,
            "this view computes its items, so it cannot be written; copy it to a buffer, or use "
            "onwrite");
  if (!(uses & GP_ANY_DEVICE)) gp_run_on(context, view->device);
  gp_check(L, context);
  gp_count_parameters(L, context, view->parameters);
  if (view->has_formulas) gp_refresh_counts(context, view);
  if (gp_has_default_struct_type(view)) {
    context->call->mapped_to = view->type->name;
    context->call->is_mapped_by_stencil = gp_is_stencil(view);
  }
  return view;
}

void gp_push_view(lua_State *L, gp_context *context, const gp_node *view, bool owns) {
  gp_handle *handle = gp_push_handle(L, context, gp_view_tag, view);
  handle->tag = gp_view_tag;
  handle->owned = owns ? view->memory : NULL;
}

gp_node *gp_upload_items(lua_State *L, gp_context *context, int index, const gp_type *type) {
  const gp_items items = gp_check_items(L, context, index, type);
  gp_choose_device(L, context);
  gp_node *buffer = gp_empty(context, type, items.length);
  gp_upload(context, buffer, items.bytes);
  return buffer;
}

gp_node *gp_check_view_or_array(lua_State *L, gp_context *context, int index, const gp_type *type) {
  index = lua_absindex(L, index);
  if (lua_istable(L, index))
    return gp_upload_items(L, context, index, type ? type : gp_plainest_type(L, context, index));
  gp_node *view = gp_check_view(L, context, index, GP_READABLE);
  gp_choose_device(L, context);
  return view;
}
