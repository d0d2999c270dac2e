// Helpers for libraries that are opened at run time.
#pragma once

#include <dlfcn.h>
#include <link.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

// `function` points to a function pointer.
static inline bool gp_find_symbol(void *library, const char *name, void *function) {
  void *address = dlsym(library, name);
  memcpy(function, &address, sizeof address);
  return address;
}

static inline void gp_library_path(void *library, char *path, size_t size) {
  struct link_map *map = NULL;
  if (dlinfo(library, RTLD_DI_LINKMAP, &map) == 0) snprintf(path, size, "%s", map->l_name);
}
