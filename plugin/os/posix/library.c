#include "os/library.h"

#include "os/files.h"

#include <dlfcn.h>
#include <link.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { PATH_BYTES = 176 };

void *gp_library_open(const char *name) { return dlopen(name, RTLD_NOW | RTLD_LOCAL); }

// The loader takes a path that it has seen for the same library, and descriptors are reused. So a
// serial number is spelt into the path, a bit at a time, as "./" or "//".
static void name_uniquely(int file, char path[PATH_BYTES]) {
  static atomic_ullong serial;
  char process[16] = "self"; // which a debugger would take to mean itself
  const ssize_t digits = readlink("/proc/self", process, sizeof process - 1);
  if (digits > 0) process[digits] = '\0';
  int length = snprintf(path, PATH_BYTES, "/proc/%s/fd/", process);
  for (unsigned long long bits = ++serial; bits; bits >>= 1)
    length += snprintf(path + length, 3, bits & 1 ? "./" : "//");
  snprintf(path + length, 16, "%d", file);
}

void *gp_library_load(const void *code, size_t bytes) {
  (void)dlerror(); // an older failure must not be taken for this one's reason
  const int file = memfd_create("gpuprim-kernel", MFD_CLOEXEC);
  if (file < 0) return NULL;
  char path[PATH_BYTES];
  name_uniquely(file, path);
  void *library = gp_file_write(file, code, bytes) ? gp_library_open(path) : NULL;
  gp_file_close(file);
  return library;
}

bool gp_library_find(void *library, const char *name, void *function) {
  void *address = dlsym(library, name);
  memcpy(function, &address, sizeof address);
  return address;
}

const char *gp_library_error(void) {
  const char *reason = dlerror();
  return reason ? reason : gp_os_error();
}

void gp_library_path(void *library, char *path, size_t size) {
  struct link_map *map = NULL;
  if (dlinfo(library, RTLD_DI_LINKMAP, &map) == 0) snprintf(path, size, "%s", map->l_name);
}

void gp_library_unload(void *library) { dlclose(library); }
