#include "cuda/nvrtc.h"

#include "cuda/driver.h"
#include "jit/headers.h"
#include "os/files.h"
#include "os/library.h"
#include "os/process.h"
#include "os/threads.h"

#include <stdio.h>
#include <string.h>

static gp_nvrtc nvrtc;

#define PROBLEM(...) (void)snprintf(nvrtc.problem, sizeof nvrtc.problem, __VA_ARGS__)

// A cubin runs on any driver of its compiler's major version or later, so that one is tried first.
static void *find_library(void) {
  const char *chosen = gp_environment("GPUPRIM_LIBNVRTC");
  if (chosen) return gp_library_open(chosen);
  const bool prefers_12 = gp_driver_open()->version / 1000 == 12;
  void *library = gp_open_nvrtc(prefers_12 ? 12 : 13);
  return library ? library : gp_open_nvrtc(prefers_12 ? 13 : 12);
}

// NVRTC opens its sibling by name alone, which fails if their folder is not on the search path.
static void preload_builtins(int major, int minor) {
  char path[sizeof nvrtc.path + 64];
  const size_t folder = (size_t)(gp_path_name(nvrtc.path) - nvrtc.path);
  memcpy(path, nvrtc.path, folder);
  gp_name_nvrtc_builtins(path + folder, sizeof path - folder, major, minor);
  (void)gp_library_open(path);
}

static void open_nvrtc(void) {
  void *library = find_library();
  if (!library) {
    const char *chosen = gp_environment("GPUPRIM_LIBNVRTC");
    PROBLEM("NVRTC, NVIDIA's run-time compiler, was not found (%.400s); " GP_NVRTC_REMEDY,
            chosen ? gp_library_error() : "no " GP_NVRTC_LIBRARIES);
    return;
  }
  gp_library_path(library, nvrtc.path, sizeof nvrtc.path);
  bool sound = true;
#define GP_FIND(name, parameters) sound &= gp_library_find(library, "nvrtc" #name, &nvrtc.name);
  GP_NVRTC_FUNCTIONS(GP_FIND)
#undef GP_FIND
  gp_library_find(library, "nvrtcSetFlowCallback", &nvrtc.SetFlowCallback);
  int major = 0, minor = 0;
  sound = sound && nvrtc.Version(&major, &minor) == GP_NVRTC_SUCCESS && major >= 12 &&
          nvrtc.GetNumSupportedArchs(&nvrtc.arch_count) == GP_NVRTC_SUCCESS &&
          nvrtc.arch_count > 0 && nvrtc.arch_count <= GP_NVRTC_MAX_ARCHS &&
          nvrtc.GetSupportedArchs(nvrtc.archs) == GP_NVRTC_SUCCESS;
  nvrtc.version = 1000 * major + 10 * minor;
  if (sound)
    preload_builtins(major, minor);
  else
    PROBLEM("%.400s is no working NVRTC of version 12 or later; " GP_NVRTC_REMEDY, nvrtc.path);
}

const gp_nvrtc *gp_nvrtc_open(void) {
  static gp_once once = GP_ONCE_INIT;
  gp_call_once(&once, open_nvrtc);
  return &nvrtc;
}

// NVRTC takes over signals while its front end first runs. A bad macro name ends that run at once.
static void compile_nothing(void *closure) {
  nvrtc_result *result = closure;
  nvrtc_program program = NULL;
  if ((*result = nvrtc.CreateProgram(&program, "", "gpuprim", 0, NULL, NULL))) return;
  const char *const options[] = {"--modify-stack-limit=false", "-D1"};
  *result = nvrtc.CompileProgram(program, 2, options);
  if (*result == GP_NVRTC_ERROR_COMPILATION) *result = GP_NVRTC_SUCCESS;
  nvrtc.DestroyProgram(&program);
}

// Threads leave the lock one by one, and so mostly reach NVRTC's front end in the order they came.
nvrtc_result gp_nvrtc_new_program(nvrtc_program *program, const char *source) {
  static gp_mutex mutex = GP_MUTEX_INIT;
  static bool is_warm;
  nvrtc_result result = GP_NVRTC_SUCCESS;
  gp_lock(&mutex);
  if (!is_warm) gp_call_keeping_handlers(compile_nothing, &result);
  is_warm = result == GP_NVRTC_SUCCESS;
  if (is_warm)
    result = nvrtc.CreateProgram(program, source, "gpuprim", gp_header_count, gp_header_texts,
                                 gp_header_names);
  gp_unlock(&mutex);
  return result;
}
