// A folder's lock is a file in it that is open, and so cannot be deleted.
#include "os/temporary.h"

#include "os/windows/win32.h"

#include <errno.h>
#include <fcntl.h>
#include <io.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#define PREFIX "gpuprim-compiling-"

static bool find_lock(gp_wide_path *lock, const char *folder) {
  char path[GP_PATH_BYTES];
  return gp_path_join(path, folder, "lock") && gp_widen_path(lock, path);
}

static void remove_with_files(const char *path) {
  gp_folder *listing = gp_folder_open(path);
  gp_file_status status;
  for (const char *name; listing && (name = gp_folder_next(listing, &status));)
    gp_folder_remove(listing, name);
  if (listing) gp_folder_close(listing);
  gp_path_remove(path);
}

void gp_remove_temporary_folder(const gp_temporary_folder *folder) {
  gp_file_close(folder->lock);
  remove_with_files(folder->path);
}

static void sweep(const char *place, char left[GP_PATH_BYTES]) {
  gp_folder *listing = gp_folder_open(place);
  gp_file_status status;
  gp_wide_path lock;
  for (const char *name; listing && (name = gp_folder_next(listing, &status));)
    if (strncmp(name, PREFIX, strlen(PREFIX)) == 0 && gp_path_join(left, place, name) &&
        find_lock(&lock, left) && DeleteFileW(lock.text))
      remove_with_files(left);
  if (listing) gp_folder_close(listing);
}

bool gp_make_temporary_folder(gp_temporary_folder *folder) {
  static atomic_uint serial;
  gp_wide_path wide;
  char place[GP_PATH_BYTES], name[64];
  if (!gp_check_windows(GetTempPathW(GP_PATH_BYTES, wide.text)) ||
      !gp_narrow(place, sizeof place, wide.text))
    return false;
  place[strlen(place) - 1] = '\0'; // its last backslash
  sweep(place, folder->path);
  for (bool is_made = false; !is_made;) {
    snprintf(name, sizeof name, PREFIX "%lu-%u", GetCurrentProcessId(), serial++);
    if (!gp_path_join(folder->path, place, name) || !gp_widen_path(&wide, folder->path))
      return false;
    is_made = gp_check_windows(CreateDirectoryW(wide.text, NULL));
    if (!is_made && errno != EEXIST) return false;
  }
  folder->lock = find_lock(&wide, folder->path)
                     ? _wopen(wide.text, _O_CREAT | _O_WRONLY | _O_NOINHERIT, _S_IREAD | _S_IWRITE)
                     : GP_NO_FILE;
  if (folder->lock == GP_NO_FILE) gp_path_remove(folder->path);
  return folder->lock != GP_NO_FILE;
}
