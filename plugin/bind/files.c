// Files and folders, for `save` and the gpuprim command.
#include "bind/internal.h"
#include "bind/scopes.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

// It belongs to the call, so a draft that has not taken the target's place is removed however the
// call ends.
typedef struct output {
  gp_object object;
  int file;
  char target[PATH_MAX], draft[PATH_MAX + 64]; // a device or a pipe has no draft
} output;

static void destroy_output(gp_context *context, gp_object *object) {
  (void)context;
  const output *out = (output *)object;
  if (out->file >= 0) close(out->file);
  if (*out->draft) unlink(out->draft);
}

static bool open_draft(output *out, mode_t mode) {
  const char *slash = strrchr(out->target, '/');
  for (int attempt = 0; attempt < 100; attempt++) {
    snprintf(out->draft, sizeof out->draft, "%.*s.gpuprim-%d-%d",
             slash ? (int)(slash + 1 - out->target) : 0, out->target, (int)gettid(), attempt);
    out->file = open(out->draft, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
    if (out->file >= 0) return true;
    if (errno != EEXIST) break;
  }
  *out->draft = '\0';
  return false;
}

// A link is followed, and an old file's permissions are heeded and kept.
static bool open_output(output *out, const char *path) {
  struct stat old;
  if (stat(path, &old) != 0) {
    snprintf(out->target, sizeof out->target, "%s", path);
    return errno == ENOENT && *path && open_draft(out, 0666);
  }
  if (!S_ISREG(old.st_mode)) {
    out->file = open(path, O_WRONLY | O_CLOEXEC);
    return out->file >= 0;
  }
  if (!realpath(path, out->target) || access(path, W_OK) != 0 || !open_draft(out, 0600))
    return false;
  fchmod(out->file, old.st_mode & 0777); // some file systems have no permissions
  return true;
}

static bool finish_output(output *out) {
  if (!*out->draft) return true;
  if (fsync(out->file) != 0 || rename(out->draft, out->target) != 0) return false;
  *out->draft = '\0';
  return true;
}

static int replace_file(lua_State *L, gp_context *context) {
  const char *path = gp_check_string(L, context, 1, "the path");
  gp_check_function(L, context, 2);
  output *out = gp_object_new(context, sizeof *out, destroy_output);
  gp_check(L, context);
  out->file = -1;
  bool is_sound = open_output(out, path);
  while (is_sound) {
    lua_settop(L, 2);
    if (!gp_run_function(L, context, 2, 1)) return lua_error(L);
    gp_text piece = {0};
    piece.data = (char *)lua_tolstring(L, -1, &piece.length);
    if (!piece.data) break;
    is_sound = gp_text_write(&piece, out->file);
  }
  if (is_sound && finish_output(out)) return 0;
  lua_pushstring(L, strerror(errno));
  return 1;
}

typedef struct listing {
  gp_object object;
  DIR *folder;
} listing;

static void destroy_listing(gp_context *context, gp_object *object) {
  (void)context;
  if (((listing *)object)->folder) closedir(((listing *)object)->folder);
}

static int list_folder(lua_State *L, gp_context *context) {
  const char *path = gp_check_string(L, context, 1, "the path");
  listing *list = gp_object_new(context, sizeof *list, destroy_listing);
  gp_check(L, context);
  list->folder = opendir(path);
  struct stat status;
  if (!list->folder || fstat(dirfd(list->folder), &status) != 0) {
    const int error = errno;
    lua_pushnil(L);
    lua_pushstring(L, error == ENOENT ? NULL : strerror(error));
    return 2;
  }
  const bool is_private = status.st_uid == geteuid() && !(status.st_mode & (S_IWGRP | S_IWOTH));
  lua_newtable(L);
  for (const struct dirent *file; (file = readdir(list->folder));) {
    if (fstatat(dirfd(list->folder), file->d_name, &status, AT_SYMLINK_NOFOLLOW) != 0) continue;
    lua_pushinteger(L, status.st_size);
    lua_setfield(L, -2, file->d_name);
  }
  lua_pushstring(L, !is_private               ? "another user owns it or can write to it"
                    : access(path, W_OK) != 0 ? "it cannot be written"
                                              : NULL);
  return 2;
}

static int is_terminal(lua_State *L, gp_context *context) {
  lua_pushboolean(L, isatty((int)gp_check_integer(L, context, 1, "the descriptor")));
  return 1;
}

const gp_binding gp_file_bindings[] = {{"replace_file", replace_file, false},
                                       {"list_folder", list_folder, false},
                                       {"is_terminal", is_terminal, false},
                                       {0}};
