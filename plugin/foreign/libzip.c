#include "foreign/libzip.h"

#include "os/library.h"
#include "os/process.h"
#include "os/threads.h"

static gp_libzip libzip;
static bool is_found;

static void open_libzip(void) {
  // Debian's 4 and everyone else's 5 agree in all that is used here.
  static const char *const names[] = {"libzip.so.5", "libzip.so.4", "libzip.dll", "zip.dll", NULL};
  const char *chosen = gp_environment("GPUPRIM_LIBZIP");
  void *library = chosen ? gp_library_open(chosen) : NULL;
  for (const char *const *name = names; *name && !library && !chosen; name++)
    library = gp_library_open(*name);
  is_found = library != NULL;
#define GP_FIND(result, name, parameters)                                                          \
  is_found = is_found && gp_library_find(library, "zip_" #name, &libzip.name);
  GP_LIBZIP_FUNCTIONS(GP_FIND)
#undef GP_FIND
}

const gp_libzip *gp_libzip_open(void) {
  static gp_once once = GP_ONCE_INIT;
  gp_call_once(&once, open_libzip);
  return is_found ? &libzip : NULL;
}
