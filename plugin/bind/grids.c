#include "bind/grids.h"

#include "bind/bindings.h"
#include "bind/handles.h"
#include "bind/items.h"
#include "bind/operators.h"
#include "bind/options.h"
#include "bind/types.h"
#include "bind/views.h"

#include <string.h>

enum { MISSING = -1 };

static unsigned check_grid_keys(lua_State *L, gp_context *context, int index,
                                const char *const *keys) {
  if (lua_rawlen(L, index) > 3)
    GP_REFUSE(L, context, "a grid has at most three sizes: { width, height, depth }");
  return gp_check_keys(L, context, index, keys, 3);
}

// Pushes the value of `keys[k]`, and gives true, if the table has one.
static bool push_given(lua_State *L, int index, const char *const *keys, unsigned given, int k) {
  return given >> k & 1 && lua_getfield(L, index, keys[k]) != LUA_TNIL;
}

// By name or in order. Their product is within the limit on length.
static gp_grid read_sizes(lua_State *L, gp_context *context, int index, const char *const *keys,
                          unsigned given) {
  const int top = lua_gettop(L);
  gp_grid grid;
  int64_t cells = 1;
  for (int axis = 0; axis < 3; axis++, lua_settop(L, top)) {
    const bool is_placed = lua_rawgeti(L, index, axis + 1) != LUA_TNIL;
    const bool is_named = push_given(L, index, keys, given, axis);
    if (is_placed && is_named) GP_REFUSE(L, context, "%s is given twice", keys[axis]);
    grid.sizes[axis] = is_placed || is_named
                           ? gp_check_length(L, context, top + 1 + is_named, keys[axis])
                           : MISSING;
    if (grid.sizes[axis] > GP_MAX_LENGTH / cells)
      GP_REFUSE(L, context, "the grid has too many cells; the limit on length is 2^48");
    cells *= gp_max(grid.sizes[axis], 1);
  }
  return grid;
}

// The first size that is missing becomes `rest`, and the others 1. Gives how many cells there are.
static int64_t complete(gp_grid *grid, int64_t rest) {
  for (int axis = 0; axis < 3; axis++) {
    if (grid->sizes[axis] != MISSING) continue;
    grid->sizes[axis] = rest;
    rest = 1;
  }
  return grid->sizes[0] * grid->sizes[1] * grid->sizes[2];
}

gp_grid gp_check_grid(lua_State *L, gp_context *context, int index) {
  static const char *const keys[] = {"width", "height", "depth", NULL};
  gp_grid grid = read_sizes(L, context, index, keys, check_grid_keys(L, context, index, keys));
  if (grid.sizes[0] == MISSING && grid.sizes[1] == MISSING && grid.sizes[2] == MISSING)
    GP_REFUSE(L, context, "a grid needs a size, as in { width, height }");
  complete(&grid, 1);
  return grid;
}

static void fit_grid(lua_State *L, gp_context *context, gp_grid *grid, int64_t length) {
  gp_grid given = *grid;
  const int64_t cells = complete(&given, 1);
  if (complete(grid, cells ? length / cells : 0) != length)
    GP_REFUSE(L, context, "%lld items do not fill a grid of %lld by %lld by %lld exactly",
              (long long)length, (long long)grid->sizes[0], (long long)grid->sizes[1],
              (long long)grid->sizes[2]);
}

static void read_edge(lua_State *L, gp_context *context, const gp_type *type,
                      gp_stencil_options *options) {
  const char *name =
      lua_type(L, -1) == LUA_TSTRING ? gp_check_string(L, context, -1, "edge") : NULL;
  if (name && strcmp(name, "clamp") != 0 && strcmp(name, "wrap") != 0)
    GP_REFUSE(L, context, "edge must be \"clamp\", \"wrap\" or a value, not %s",
              gp_describe(L, -1));
  options->edge = !name ? GP_EDGE_VALUE : *name == 'w' ? GP_EDGE_WRAP : GP_EDGE_CLAMP;
  if (!name) options->outside = gp_check_value(L, context, -1, type, "edge");
}

static int stencil(lua_State *L, gp_context *context) {
  static const char *const keys[] = {"width", "height", "depth", "edge", "type", NULL};
  enum { EDGE = 3, TYPE };
  gp_check_no_more(L, context, 3);
  lua_settop(L, 3);
  gp_node *view = gp_settle(context, gp_check_view(L, context, 1, GP_READABLE));
  const gp_operator *op = gp_check_operator(L, context, 2);
  gp_stencil_options options = {.grid = {{MISSING, MISSING, MISSING}}};
  if (lua_istable(L, 3)) {
    const unsigned given = check_grid_keys(L, context, 3, keys);
    options.grid = read_sizes(L, context, 3, keys, given);
    if (push_given(L, 3, keys, given, EDGE)) read_edge(L, context, view->type, &options);
    if (push_given(L, 3, keys, given, TYPE)) options.type = gp_check_type(L, context, -1);
  } else if (!lua_isnil(L, 3)) {
    GP_REFUSE(L, context, "argument 3 must be a table of options, such as { width = 64 }, not %s",
              gp_describe(L, 3));
  }
  fit_grid(L, context, &options.grid, view->length);
  return gp_return_view(L, context, gp_stencil(context, view, op, &options));
}

static int transpose(lua_State *L, gp_context *context) {
  gp_check_no_more(L, context, 2);
  gp_node *view = gp_settle(context, gp_check_view(L, context, 1, 0));
  const int64_t width = gp_check_length(L, context, 2, "the width");
  if (width ? view->length % width : view->length)
    GP_REFUSE(L, context, "%lld items are no whole number of rows of %lld", (long long)view->length,
              (long long)width);
  return gp_return_view(L, context, gp_transpose(context, view, gp_max(width, 1)));
}

const gp_binding gp_grid_bindings[] = {
    {"stencil", stencil, true}, {"transpose", transpose, true}, {0}};
