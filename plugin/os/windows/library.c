#include "os/library.h"

#include "os/temporary.h"
#include "os/threads.h"
#include "os/windows/win32.h"

#include <stdatomic.h>
#include <stdio.h>
#include <string.h>

static _Thread_local DWORD last_error; // 0 if errno tells

// Worker threads and the driver outlive any one Lua state, so this code is never unloaded.
__attribute__((constructor)) static void stay_loaded(void) {
  static const wchar_t within = 0;
  HMODULE self = NULL;
  GetModuleHandleExW(GET_MODULE_HANDLE_EX_FLAG_PIN | GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS,
                     &within, &self);
}

// A bare name is looked for beside the program and in the system's folder, and never in the
// working one.
void *gp_library_open(const char *name) {
  gp_wide_path wide;
  const bool is_bare = gp_path_name(name) == name;
  last_error = 0;
  if (!(is_bare ? gp_widen(wide.text, GP_PATH_BYTES, name) : gp_widen_path(&wide, name)))
    return NULL;
  DWORD mode = 0;
  SetThreadErrorMode(SEM_FAILCRITICALERRORS, &mode); // or a damaged file would open a dialog
  HMODULE library = LoadLibraryExW(wide.text, NULL,
                                   LOAD_LIBRARY_SEARCH_DEFAULT_DIRS |
                                       (is_bare ? 0 : LOAD_LIBRARY_SEARCH_DLL_LOAD_DIR));
  last_error = GetLastError();
  SetThreadErrorMode(mode, NULL);
  return library;
}

// Windows loads only from files, and keeps each until it is closed. A later process sweeps away
// what is left.
static gp_temporary_folder loaded;

static bool has_folder(void) {
  static gp_mutex mutex = GP_MUTEX_INIT;
  static bool is_made;
  gp_lock(&mutex);
  const bool has_one = is_made = is_made || gp_make_temporary_folder(&loaded);
  gp_unlock(&mutex);
  return has_one;
}

void *gp_library_load(const void *code, size_t bytes) {
  static atomic_ullong serial;
  char name[40], path[GP_PATH_BYTES];
  snprintf(name, sizeof name, "kernel-%llu.dll", ++serial);
  last_error = 0;
  if (!has_folder() || !gp_path_join(path, loaded.path, name)) return NULL;
  const gp_file file = gp_open_with(path, GENERIC_WRITE, CREATE_NEW);
  if (file == GP_NO_FILE) return NULL;
  const bool is_written = gp_file_write(file, code, bytes);
  gp_file_close(file);
  void *library = is_written ? gp_library_open(path) : NULL;
  if (!library) gp_path_remove(path);
  return library;
}

bool gp_library_find(void *library, const char *name, void *function) {
  const FARPROC address = GetProcAddress(library, name);
  last_error = GetLastError();
  memcpy(function, &address, sizeof address);
  return address;
}

const char *gp_library_error(void) {
  static _Thread_local char reason[256];
  if (!last_error) return gp_os_error();
  const DWORD flags = FORMAT_MESSAGE_FROM_SYSTEM | FORMAT_MESSAGE_IGNORE_INSERTS;
  wchar_t wide[80];
  if (!FormatMessageW(flags, NULL, last_error, 0, wide, 80, NULL) ||
      !gp_narrow(reason, sizeof reason, wide))
    snprintf(reason, sizeof reason, "Windows error %lu", last_error);
  reason[strcspn(reason, "\r\n")] = '\0';
  return reason;
}

void gp_library_path(void *library, char *path, size_t size) {
  gp_wide_path wide;
  if (!GetModuleFileNameW(library, wide.text, GP_PATH_BYTES) || !gp_narrow(path, size, wide.text))
    *path = '\0';
}

void gp_library_unload(void *library) {
  char path[GP_PATH_BYTES];
  gp_library_path(library, path, sizeof path);
  FreeLibrary(library);
  gp_path_remove(path);
}
