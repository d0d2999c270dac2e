#include "os/replace.h"

#include <errno.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static bool open_draft(gp_replacement *out, mode_t mode) {
  static atomic_uint serial;
  const char *slash = strrchr(out->target, '/');
  for (int attempt = 0; attempt < 100; attempt++) {
    snprintf(out->draft, sizeof out->draft, "%.*s" GP_DRAFT_PREFIX "%d-%u",
             slash ? (int)(slash + 1 - out->target) : 0, out->target, (int)getpid(), serial++);
    out->file = open(out->draft, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
    if (out->file >= 0) return true;
    if (errno != EEXIST) break;
  }
  *out->draft = '\0';
  return false;
}

// Follows links that lead to no file yet, which realpath does not.
static bool follow_links(char path[GP_PATH_BYTES]) {
  enum { MOST_LINKS = 40 };
  char next[GP_PATH_BYTES];
  for (int links = 0; links < MOST_LINKS; links++) {
    const ssize_t length = readlink(path, next, sizeof next);
    if (length <= 0) return true;
    const char *slash = strrchr(path, '/');
    const size_t kept = *next != '/' && slash ? (size_t)(slash + 1 - path) : 0;
    if (kept + (size_t)length >= GP_PATH_BYTES) {
      errno = ENAMETOOLONG;
      return false;
    }
    memcpy(path + kept, next, (size_t)length);
    path[kept + (size_t)length] = '\0';
  }
  errno = ELOOP;
  return false;
}

static bool open_data_file(gp_replacement *out, const char *path) {
  struct stat old;
  if (stat(path, &old) != 0)
    return errno == ENOENT && *path && follow_links(out->target) && open_draft(out, 0666);
  if (!S_ISREG(old.st_mode)) {
    out->file = open(path, O_WRONLY | O_CLOEXEC);
    return out->file >= 0;
  }
  if (!gp_path_resolve(out->target, path) || !gp_path_is_writable(path) || !open_draft(out, 0600))
    return false;
  fchmod(out->file, old.st_mode & 0777); // some file systems have no permissions
  return true;
}

bool gp_replacement_open(gp_replacement *out, const char *path, gp_file_role role) {
  out->file = GP_NO_FILE;
  out->role = role;
  *out->draft = '\0';
  snprintf(out->target, sizeof out->target, "%s", path);
  return role == GP_DATA_FILE ? open_data_file(out, path)
                              : open_draft(out, role == GP_PRIVATE_FILE ? 0600 : 0666);
}

bool gp_replacement_commit(gp_replacement *out) {
  if (!*out->draft) return true;
  if (out->role == GP_DATA_FILE && fsync(out->file) != 0) return false;
  const gp_file file = out->file;
  out->file = GP_NO_FILE;
  if (close(file) != 0 || rename(out->draft, out->target) != 0) return false;
  *out->draft = '\0';
  return true;
}

void gp_replacement_close(gp_replacement *out) {
  if (out->file != GP_NO_FILE) gp_file_close(out->file);
  if (*out->draft) gp_path_remove(out->draft);
}
