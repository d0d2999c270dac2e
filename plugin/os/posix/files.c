#include "os/files.h"

#include "os/process.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

gp_file gp_file_open(const char *path, bool follows_links) {
  return open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | (follows_links ? 0 : O_NOFOLLOW));
}

int64_t gp_file_read(gp_file file, void *to, size_t bytes) {
  ssize_t count = 0;
  while ((count = read(file, to, bytes)) < 0 && errno == EINTR) continue;
  return count;
}

bool gp_file_write(gp_file file, const void *from, size_t bytes) {
  for (size_t done = 0; done < bytes;) {
    const ssize_t count = write(file, (const char *)from + done, bytes - done);
    if (count < 0 && errno != EINTR) return false;
    if (count > 0) done += (size_t)count;
  }
  return true;
}

static bool describe(int result, const struct stat *found, gp_file_status *status) {
  if (result != 0) return false;
  *status = (gp_file_status){
      .bytes = found->st_size,
      .modified = found->st_mtim.tv_sec * 1000000 + found->st_mtim.tv_nsec / 1000,
      .is_regular = S_ISREG(found->st_mode),
      .is_private = found->st_uid == geteuid() && !(found->st_mode & (S_IWGRP | S_IWOTH))};
  return true;
}

bool gp_file_describe(gp_file file, gp_file_status *status) {
  struct stat found;
  return describe(fstat(file, &found), &found, status);
}

void gp_file_touch(gp_file file) { futimens(file, NULL); }
bool gp_file_is_terminal(gp_file file) { return isatty(file); }

void gp_file_close(gp_file file) {
  const int reason = errno;
  close(file);
  errno = reason;
}

bool gp_path_describe(const char *path, gp_file_status *status) {
  struct stat found;
  return describe(stat(path, &found), &found, status);
}

bool gp_path_is_writable(const char *path) { return access(path, W_OK) == 0; }

bool gp_path_join(char path[GP_PATH_BYTES], const char *folder, const char *name) {
  if (snprintf(path, GP_PATH_BYTES, "%s/%s", folder, name) < GP_PATH_BYTES) return true;
  errno = ENAMETOOLONG;
  return false;
}

const char *gp_path_name(const char *path) {
  const char *slash = strrchr(path, '/');
  return slash ? slash + 1 : path;
}

bool gp_path_resolve(char resolved[GP_PATH_BYTES], const char *path) {
  return realpath(path, resolved);
}

void gp_path_for_stdio(char narrow[GP_PATH_BYTES], const char *path) {
  snprintf(narrow, GP_PATH_BYTES, "%s", path);
}

void gp_path_remove(const char *path) {
  const int reason = errno;
  (void)remove(path);
  errno = reason;
}

void gp_make_folders(const char *path, bool is_private) {
  const mode_t mode = is_private ? 0700 : 0777;
  char part[GP_PATH_BYTES];
  if (!*path || snprintf(part, sizeof part, "%s", path) >= (int)sizeof part) return;
  for (char *slash = part; (slash = strchr(slash + 1, '/'));) {
    *slash = '\0';
    mkdir(part, mode);
    *slash = '/';
  }
  mkdir(part, mode);
}

bool gp_caches_folder(char path[GP_PATH_BYTES]) {
  const char *caches = gp_environment("XDG_CACHE_HOME"), *home = gp_environment("HOME");
  if (caches && *caches == '/') return snprintf(path, GP_PATH_BYTES, "%s", caches) < GP_PATH_BYTES;
  return home && gp_path_join(path, home, ".cache");
}

gp_folder *gp_folder_open(const char *path) { return (gp_folder *)opendir(path); }

const char *gp_folder_next(gp_folder *folder, gp_file_status *status) {
  DIR *listing = (DIR *)folder;
  struct stat found;
  for (const struct dirent *file; (file = readdir(listing));)
    if (describe(fstatat(dirfd(listing), file->d_name, &found, AT_SYMLINK_NOFOLLOW), &found,
                 status))
      return file->d_name;
  return NULL;
}

void gp_folder_remove(gp_folder *folder, const char *name) {
  unlinkat(dirfd((DIR *)folder), name, 0);
}

void gp_folder_close(gp_folder *folder) { closedir((DIR *)folder); }

const char *gp_os_error(void) { return strerror(errno); }
