// Files and folders, for `save` and the gpuprim command.
#include "bind/internal.h"
#include "bind/scopes.h"
#include "os/replace.h"

#include <errno.h>
#include <string.h>

// It belongs to the call, so a draft that has not taken the target's place is removed however the
// call ends.
typedef struct output {
  gp_object object;
  gp_replacement replacement;
} output;

static void destroy_output(gp_context *context, gp_object *object) {
  (void)context;
  gp_replacement_close(&((output *)object)->replacement);
}

static int replace_file(lua_State *L, gp_context *context) {
  const char *path = gp_check_string(L, context, 1, "the path");
  gp_check_function(L, context, 2);
  output *out = gp_object_new(context, sizeof *out, destroy_output);
  gp_check(L, context);
  bool is_sound = gp_replacement_open(&out->replacement, path, GP_DATA_FILE);
  while (is_sound) {
    lua_settop(L, 2);
    if (!gp_run_function(L, context, 2, 1)) return lua_error(L);
    size_t bytes = 0;
    const char *piece = lua_tolstring(L, -1, &bytes);
    if (!piece) break;
    is_sound = gp_file_write(out->replacement.file, piece, bytes);
  }
  if (is_sound && gp_replacement_commit(&out->replacement)) return 0;
  lua_pushstring(L, gp_os_error());
  return 1;
}

typedef struct listing {
  gp_object object;
  gp_folder *folder;
} listing;

static void destroy_listing(gp_context *context, gp_object *object) {
  (void)context;
  if (((listing *)object)->folder) gp_folder_close(((listing *)object)->folder);
}

static int list_folder(lua_State *L, gp_context *context) {
  const char *path = gp_check_string(L, context, 1, "the path");
  listing *list = gp_object_new(context, sizeof *list, destroy_listing);
  gp_check(L, context);
  list->folder = gp_folder_open(path);
  gp_file_status status;
  if (!list->folder || !gp_path_describe(path, &status)) {
    const char *problem = errno == ENOENT ? NULL : gp_os_error();
    lua_pushnil(L);
    lua_pushstring(L, problem);
    return 2;
  }
  const bool is_private = status.is_private;
  lua_newtable(L);
  for (const char *name; (name = gp_folder_next(list->folder, &status));)
    gp_set_integer(L, name, status.bytes);
  lua_pushstring(L, !is_private                  ? "another user owns it or can write to it"
                    : !gp_path_is_writable(path) ? "it cannot be written"
                                                 : NULL);
  return 2;
}

static int path_for_io(lua_State *L, gp_context *context) {
  const char *path = gp_check_string(L, context, 1, "the path");
  char narrow[GP_PATH_BYTES];
  gp_path_for_stdio(narrow, path);
  lua_pushstring(L, strlen(path) < sizeof narrow ? narrow : path);
  return 1;
}

static int is_terminal(lua_State *L, gp_context *context) {
  lua_pushboolean(L,
                  gp_file_is_terminal((gp_file)gp_check_integer(L, context, 1, "the descriptor")));
  return 1;
}

const gp_binding gp_file_bindings[] = {{"replace_file", replace_file, false},
                                       {"list_folder", list_folder, false},
                                       {"path_for_io", path_for_io, false},
                                       {"is_terminal", is_terminal, false},
                                       {0}};
