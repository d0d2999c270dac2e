#include "os/nvidia.h"

#include "os/files.h"
#include "os/library.h"
#include "os/process.h"

#include <stdio.h>
#include <string.h>

// As the installer, conda and pip lay it out under a root that is `length` bytes long.
static void *open_under(const char *root, int length, const char *name) {
  static const char *const folders[] = {".",
                                        "bin",
                                        "bin\\x64",
                                        "Library\\bin",
                                        "Lib\\site-packages\\nvidia\\cu13\\bin\\x86_64",
                                        "Lib\\site-packages\\nvidia\\cuda_nvrtc\\bin"};
  void *library = NULL;
  char path[GP_PATH_BYTES];
  for (size_t k = 0; k < sizeof folders / sizeof *folders && !library && length; k++)
    if (snprintf(path, sizeof path, "%.*s\\%s\\%s", length, root, folders[k], name) <
        (int)sizeof path)
      library = gp_library_open(path);
  return library;
}

// The PATH has the installer's folder, and a Python's that is not virtual.
void *gp_open_nvrtc(int major) {
  static const char *const lists[] = {"CUDA_HOME", "VIRTUAL_ENV", "CONDA_PREFIX", "CUDA_PATH",
                                      "PATH"};
  char name[32];
  snprintf(name, sizeof name, "nvrtc64_%d0_0.dll", major);
  void *library = gp_library_open(name);
  for (size_t k = 0; k < sizeof lists / sizeof *lists; k++) {
    for (const char *at = gp_environment(lists[k]); at && *at && !library;) {
      const int length = (int)strcspn(at, ";");
      library = open_under(at, length, name);
      at += length + (at[length] == ';');
    }
  }
  return library;
}

void *gp_open_nccl(void) { return NULL; } // NVIDIA makes none for Windows

void gp_name_nvrtc_builtins(char *name, size_t size, int major, int minor) {
  snprintf(name, size, "nvrtc-builtins64_%d%d.dll", major, minor);
}
