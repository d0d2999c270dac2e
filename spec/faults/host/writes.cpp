// Cuts the product's writes in one folder short, as a full disk or a kill would.
#include "host.hpp"

#include <cerrno>
#include <climits>
#include <csignal>
#include <cstdio>
#include <cstring>
#include <unistd.h>

namespace {

enum Mishap { none, full_disk, killed };

Mishap mishap;
size_t bytes_left;
char folder[PATH_MAX];

bool is_in_folder(int file) {
  char link[32], path[PATH_MAX] = "";
  snprintf(link, sizeof link, "/proc/self/fd/%d", file);
  return readlink(link, path, sizeof path - 1) > 0 && strncmp(path, folder, strlen(folder)) == 0;
}

} // namespace

// NOLINTBEGIN(bugprone-reserved-identifier): the linker chose these names
extern "C" ssize_t __real_write(int file, const void *from, size_t bytes);

extern "C" ssize_t __wrap_write(int file, const void *from, size_t bytes) {
  if (mishap == none || !is_in_folder(file)) return __real_write(file, from, bytes);
  if (bytes_left == 0) {
    if (mishap == killed) raise(SIGKILL);
    errno = ENOSPC;
    return -1;
  }
  if (bytes > bytes_left) bytes = bytes_left;
  bytes_left -= bytes;
  return __real_write(file, from, bytes);
}
// NOLINTEND(bugprone-reserved-identifier)

int host::break_writes(lua_State *L) {
  static const char *const names[] = {"none", "full disk", "killed", nullptr};
  mishap = Mishap(luaL_checkoption(L, 1, nullptr, names));
  snprintf(folder, sizeof folder, "%s/", luaL_checkstring(L, 2));
  bytes_left = size_t(luaL_checkinteger(L, 3));
  return 0;
}
