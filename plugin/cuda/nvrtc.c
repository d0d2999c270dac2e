#include "cuda/nvrtc.h"

#include "cuda/driver.h"
#include "os/library.h"
#include "os/process.h"
#include "os/threads.h"

#include <stdio.h>
#include <string.h>

static gp_nvrtc nvrtc;

#define PROBLEM(...) (void)snprintf(nvrtc.problem, sizeof nvrtc.problem, __VA_ARGS__)

// A cubin runs on any driver of its compiler's major version or later, so that one is tried first.
static void *find_library(void) {
  const char *chosen = gp_environment("GPUPRIM_LIBNVRTC"), *toolkit = gp_environment("CUDA_HOME");
  if (chosen) return gp_library_open(chosen);
  const int driver_major = gp_driver_open()->version / 1000;
  const int majors[] = {driver_major == 12 ? 12 : 13, driver_major == 12 ? 13 : 12};
  const char *const roots[] = {toolkit, "/usr/local/cuda", "/opt/cuda"};
  void *library = NULL;
  for (int k = 0; k < 2 && !library; k++) {
    char path[512];
    snprintf(path, sizeof path, "libnvrtc.so.%d", majors[k]);
    library = gp_library_open(path);
    for (int root = 0; root < 3 && !library; root++) {
      if (!roots[root]) continue;
      snprintf(path, sizeof path, "%s/lib64/libnvrtc.so.%d", roots[root], majors[k]);
      library = gp_library_open(path);
    }
  }
  return library;
}

// NVRTC opens its sibling by name alone, which fails if their folder is not on the search path.
static void preload_builtins(int major, int minor) {
  const char *slash = strrchr(nvrtc.path, '/');
  char path[sizeof nvrtc.path + 64];
  snprintf(path, sizeof path, "%.*slibnvrtc-builtins.so.%d.%d",
           slash ? (int)(slash + 1 - nvrtc.path) : 0, nvrtc.path, major, minor);
  (void)gp_library_open(path);
}

static void open_nvrtc(void) {
  void *library = find_library();
  if (!library) {
    const char *chosen = gp_environment("GPUPRIM_LIBNVRTC");
    PROBLEM(
        "NVRTC, NVIDIA's run-time compiler, was not found (%.400s); install the CUDA toolkit or "
        "its cuda-nvrtc package, version 12 or 13, or set GPUPRIM_LIBNVRTC to its libnvrtc.so",
        chosen ? gp_library_error() : "no libnvrtc.so.13 or libnvrtc.so.12");
    return;
  }
  gp_library_path(library, nvrtc.path, sizeof nvrtc.path);
  bool sound = true;
#define GP_FIND(name, parameters) sound &= gp_library_find(library, "nvrtc" #name, &nvrtc.name);
  GP_NVRTC_FUNCTIONS(GP_FIND)
#undef GP_FIND
  int major = 0, minor = 0;
  sound = sound && nvrtc.Version(&major, &minor) == GP_NVRTC_SUCCESS && major >= 12 &&
          nvrtc.GetNumSupportedArchs(&nvrtc.arch_count) == GP_NVRTC_SUCCESS &&
          nvrtc.arch_count > 0 && nvrtc.arch_count <= GP_NVRTC_MAX_ARCHS &&
          nvrtc.GetSupportedArchs(nvrtc.archs) == GP_NVRTC_SUCCESS;
  nvrtc.version = 1000 * major + 10 * minor;
  if (sound)
    preload_builtins(major, minor);
  else
    PROBLEM("%.400s is no working NVRTC of version 12 or later; install a newer CUDA toolkit",
            nvrtc.path);
}

const gp_nvrtc *gp_nvrtc_open(void) {
  static gp_once once = GP_ONCE_INIT;
  gp_call_once(&once, open_nvrtc);
  return &nvrtc;
}
