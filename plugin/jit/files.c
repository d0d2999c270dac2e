#include "jit/files.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

void gp_make_folders(const char *path, mode_t mode) {
  char part[PATH_MAX];
  if (!*path || snprintf(part, sizeof part, "%s", path) >= (int)sizeof part) return;
  for (char *slash = part; (slash = strchr(slash + 1, '/'));) {
    *slash = '\0';
    mkdir(part, mode);
    *slash = '/';
  }
  mkdir(part, mode);
}

bool gp_file_read(const char *folder, const char *name, gp_text *contents) {
  char path[PATH_MAX + NAME_MAX];
  snprintf(path, sizeof path, "%s/%s", folder, name);
  const int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  if (file < 0) return false;
  struct stat status;
  errno = EINVAL;
  const bool is_read = fstat(file, &status) == 0 && S_ISREG(status.st_mode) &&
                       status.st_size < GP_LARGEST_FILE && gp_text_read(contents, file);
  const int reason = errno;
  close(file);
  errno = reason;
  return is_read;
}

bool gp_file_replace(int folder, const char *name, const gp_text *contents, mode_t mode) {
  char partial[NAME_MAX];
  snprintf(partial, sizeof partial, "%.*s.partial-%d", (int)strcspn(name, "."), name,
           (int)gettid());
  unlinkat(folder, partial, 0);
  const int file = openat(folder, partial, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
  if (file < 0) return false;
  const bool written = gp_text_write(contents, file);
  if (close(file) == 0 && written && renameat(folder, partial, folder, name) == 0) return true;
  const int reason = errno;
  unlinkat(folder, partial, 0);
  errno = reason;
  return false;
}

const char *gp_file_trouble(void) {
  static _Thread_local char words[128];
  return strerror_r(errno, words, sizeof words);
}
