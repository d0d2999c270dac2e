#include "os/temporary.h"

#include "os/process.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

#define PREFIX "gpuprim-compiling-"
static const char pattern[] = PREFIX "XXXXXX";

static gp_file open_folder(const char *path) {
  return open(path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
}

void gp_remove_temporary_folder(const gp_temporary_folder *folder) {
  gp_folder *listing = gp_folder_open(folder->path);
  gp_file_status status;
  for (const char *name; listing && (name = gp_folder_next(listing, &status));)
    gp_folder_remove(listing, name);
  if (listing) gp_folder_close(listing);
  gp_path_remove(folder->path);
  gp_file_close(folder->lock);
}

// A folder of ours whose lock can be had is one that nobody works in.
static void sweep(const char *place, gp_temporary_folder *left) {
  gp_folder *listing = gp_folder_open(place);
  gp_file_status status;
  for (const char *name; listing && (name = gp_folder_next(listing, &status));) {
    if (strlen(name) != strlen(pattern) || strncmp(name, PREFIX, strlen(PREFIX)) != 0 ||
        !status.is_private || !gp_path_join(left->path, place, name) ||
        (left->lock = open_folder(left->path)) == GP_NO_FILE)
      continue;
    if (flock(left->lock, LOCK_EX | LOCK_NB) == 0)
      gp_remove_temporary_folder(left);
    else
      gp_file_close(left->lock);
  }
  if (listing) gp_folder_close(listing);
}

// Until a new folder is locked, another process may sweep it away.
static bool make_in(const char *place, gp_temporary_folder *folder) {
  while (gp_path_join(folder->path, place, pattern) && mkdtemp(folder->path)) {
    if ((folder->lock = open_folder(folder->path)) == GP_NO_FILE) {
      if (errno == ENOENT) continue;
      gp_path_remove(folder->path);
      return false;
    }
    while (flock(folder->lock, LOCK_EX) != 0 && errno == EINTR) continue;
    if (access(folder->path, F_OK) == 0) return true;
    gp_file_close(folder->lock);
  }
  return false;
}

bool gp_make_temporary_folder(gp_temporary_folder *folder) {
  const char *const places[] = {gp_environment("TMPDIR"), "/tmp", "/var/tmp", "/dev/shm"};
  for (size_t k = 0; k < sizeof places / sizeof *places; k++) {
    if (!places[k] || *places[k] != '/') continue;
    sweep(places[k], folder);
    if (make_in(places[k], folder)) return true;
  }
  return false;
}
