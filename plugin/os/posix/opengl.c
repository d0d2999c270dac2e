#include "os/opengl.h"

#include "os/library.h"
#include "os/process.h"
#include "os/threads.h"

static void *library;

// Both of the system's pass each call on to the current context, whoever has made it.
static void open_library(void) {
  const char *chosen = gp_environment("GPUPRIM_LIBGL");
  library = gp_library_open(chosen ? chosen : "libOpenGL.so.0");
  if (!library && !chosen) library = gp_library_open("libGL.so.1");
}

bool gp_opengl_find(const char *name, void *function) {
  static gp_once once = GP_ONCE_INIT;
  gp_call_once(&once, open_library);
  return library && gp_library_find(library, name, function);
}
