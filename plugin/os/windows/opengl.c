#include "os/opengl.h"

#include "os/library.h"
#include "os/process.h"
#include "os/threads.h"

#include <string.h>

static void *library;
static void *(*find_in_context)(const char *name);

static void open_library(void) {
  const char *chosen = gp_environment("GPUPRIM_LIBGL");
  library = gp_library_open(chosen ? chosen : "opengl32.dll");
  if (library) gp_library_find(library, "wglGetProcAddress", &find_in_context);
}

// The library itself has only those of OpenGL 1.1.
bool gp_opengl_find(const char *name, void *function) {
  static gp_once once = GP_ONCE_INIT;
  gp_call_once(&once, open_library);
  if (library && gp_library_find(library, name, function)) return true;
  void *address = find_in_context ? find_in_context(name) : NULL;
  memcpy(function, &address, sizeof address);
  return address;
}
