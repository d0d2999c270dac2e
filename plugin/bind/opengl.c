// What lua/gpuprim/opengl.lua is built on.
#include "foreign/opengl.h"
#include "bind/classes.h"
#include "bind/devices.h"
#include "bind/internal.h"
#include "bind/types.h"

static const char gl_tag[] = "gpuprim OpenGL buffer";

static int share_gl(lua_State *L, gp_context *context) {
  const int64_t name = gp_check_integer(L, context, 1, "the name");
  const gp_type *type = gp_check_type(L, context, 2);
  const int64_t length = gp_check_length(L, context, 3, "the length");
  if (name < 1 || name > UINT32_MAX)
    GP_REFUSE(L, context, "%lld names no buffer object", (long long)name);
  if (length == 0) GP_REFUSE(L, context, "the length must be at least 1");
  gp_choose_device(L, context);
  const gp_gl_buffer *buffer = gp_share_gl_buffer(context, (unsigned)name, length * type->size);
  gp_push_handle(L, context, gl_tag, buffer);
  lua_pushstring(L, buffer->device->name);
  lua_pushstring(L, buffer->resource ? buffer->device->name : "cpu");
  return 3;
}

static int map_gl(lua_State *L, gp_context *context) {
  lua_pushlightuserdata(L, gp_map_gl_buffer(context, gp_check_self(L, context, gl_tag)));
  return 1;
}

static int unmap_gl(lua_State *L, gp_context *context) {
  gp_unmap_gl_buffer(context, gp_check_self(L, context, gl_tag));
  return 0;
}

static int free_gl(lua_State *L, gp_context *context) {
  gp_handle *handle = gp_to_handle(L, 1, gl_tag);
  const gp_gl_buffer *buffer = handle ? handle->object : NULL;
  if (!buffer) return 0;
  if (buffer->is_mapped) gp_fail(context, GP_STATE, "it cannot be freed inside its own run");
  gp_check(L, context);
  handle->object = NULL;
  gp_release(context, buffer);
  return 0;
}

void gp_add_opengl(lua_State *L, gp_context *context) {
  static const gp_binding bindings[] = {{"share_gl", share_gl, false},
                                        {"map_gl", map_gl, false},
                                        {"unmap_gl", unmap_gl, false},
                                        {"free_gl", free_gl, false},
                                        {0}};
  gp_new_handle_type(L, gl_tag);
  lua_pop(L, 1);
  gp_set_bindings(L, context, bindings);
}
