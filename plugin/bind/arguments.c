#include "bind/arguments.h"

#include "bind/handles.h"
#include "bind/items.h"
#include "bind/options.h"

#include <stdio.h>

static int64_t check_extent(lua_State *L, gp_context *context, int index, const char *what) {
  const int64_t extent = gp_check_integer(L, context, index, what);
  if (extent < 1) GP_REFUSE(L, context, "%s must be at least 1, not %lld", what, (long long)extent);
  return extent;
}

static void read_extents(lua_State *L, gp_context *context, int index, const char *what,
                         int64_t extents[3]) {
  static const char *const no_names[] = {NULL};
  if (lua_isnil(L, index)) return;
  extents[1] = extents[2] = 1;
  if (!lua_istable(L, index)) {
    extents[0] = check_extent(L, context, index, what);
    return;
  }
  const size_t count = lua_rawlen(L, index);
  if (count < 1 || count > 3)
    GP_REFUSE(L, context, "%s must be a number, or a list of one to three", what);
  gp_check_keys(L, context, index, no_names, (int64_t)count);
  for (int k = 0; k < (int)count; k++) {
    lua_rawgeti(L, index, k + 1);
    extents[k] = check_extent(L, context, -1, what);
    lua_pop(L, 1);
  }
}

gp_launch_shape gp_check_launch_shape(lua_State *L, gp_context *context, int index) {
  static const char *const keys[] = {"blocks", "threads", "items", "shared", NULL};
  if (!lua_istable(L, index))
    GP_REFUSE(L, context,
              "the kernel's name must be followed by a shape, such as { items = n } or { blocks = "
              "4, threads = 256 }, not %s",
              gp_describe(L, index));
  const int top = lua_gettop(L);
  gp_push_named_options(L, context, index, keys);
  gp_launch_shape shape = {.items = -1};
  read_extents(L, context, top + 1, "blocks", shape.blocks);
  read_extents(L, context, top + 2, "threads", shape.threads);
  if (!lua_isnil(L, top + 3)) shape.items = gp_check_length(L, context, top + 3, "items");
  if (!lua_isnil(L, top + 4)) shape.shared_bytes = gp_check_length(L, context, top + 4, "shared");
  lua_settop(L, top);
  return shape;
}

static const char *push_parameter(lua_State *L, gp_parameter_type parameter) {
  const char *type = parameter.is_void   ? "void"
                     : parameter.is_char ? "char"
                     : parameter.type    ? parameter.type->name
                                         : "?";
  return lua_pushfstring(L, "%s%s%s", parameter.passing == GP_TO_READ ? "const " : "", type,
                         parameter.passing == GP_BY_VALUE ? "" : "*");
}

// As in "add(const i32*, i64)".
static const char *push_signature(lua_State *L, const gp_prototype *signature) {
  lua_pushfstring(L, "%s(", signature->kernel);
  for (int k = 0; k < signature->count; k++) {
    lua_pushstring(L, k ? ", " : "");
    push_parameter(L, gp_decode_parameter(signature->module, signature->codes[k]));
    lua_concat(L, 3);
  }
  lua_pushliteral(L, ")");
  lua_concat(L, 2);
  return lua_tostring(L, -1);
}

static bool points_to(gp_parameter_type parameter, const gp_type *type) {
  return parameter.is_void || gp_same_type(parameter.type, type) ||
         (parameter.is_char && type == &gp_u8);
}

// Says what is wrong with an argument for a pointer, or gives NULL and its buffer.
static const char *check_buffer(lua_State *L, gp_context *context, int index,
                                gp_parameter_type parameter, const gp_node **buffer) {
  if (!gp_is_view(L, index))
    return lua_pushfstring(L, "must be a buffer, not %s", gp_describe(L, index));
  const gp_node *view = *buffer = gp_check_view(L, context, index, 0);
  if (!gp_is_buffer(view))
    return "is a view, which has no memory to point to; copy it to a buffer first";
  if (view->count)
    return "is a first() view, whose count a pointer cannot carry; pass the buffer and the count";
  if (points_to(parameter, view->type)) return NULL;
  return lua_pushfstring(L, "is a buffer of %s%s; convert it with copy, or change the parameter",
                         gp_is_number(view->type) ? "" : "the struct ", view->type->name);
}

// The same for any argument.
static const char *check_argument(lua_State *L, gp_context *context, int index, int number,
                                  gp_parameter_type parameter, const gp_node **node) {
  if (!parameter.type && !parameter.is_void)
    return "has a type that Lua does not know; make it with gp.struct and list it in gp.module's "
           "option types, or take numbers or a void* and cast";
  if (parameter.passing != GP_BY_VALUE) return check_buffer(L, context, index, parameter, node);
  if (gp_is_view(L, index)) return "is taken by value, so it cannot be a buffer";
  char what[24];
  snprintf(what, sizeof what, "argument %d", number);
  *node = gp_check_value(L, context, index, parameter.type, what);
  return NULL;
}

void gp_check_arguments(lua_State *L, gp_context *context, const gp_prototype *signature, int first,
                        int count, gp_argument *arguments) {
  if (count != signature->count)
    GP_REFUSE(L, context, "%s takes %d argument%s, not %d", push_signature(L, signature),
              signature->count, signature->count == 1 ? "" : "s", count);
  for (int k = 0; k < count; k++) {
    const gp_parameter_type parameter = gp_decode_parameter(signature->module, signature->codes[k]);
    arguments[k].passing = parameter.passing;
    const char *problem =
        check_argument(L, context, first + k, k + 1, parameter, &arguments[k].node);
    if (problem)
      GP_REFUSE(L, context, "argument %d of %s %s", k + 1, push_signature(L, signature), problem);
  }
  gp_check(L, context);
}
