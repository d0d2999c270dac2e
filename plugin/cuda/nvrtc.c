#include "cuda/nvrtc.h"

#include "cuda/driver.h"
#include "os/files.h"
#include "os/library.h"
#include "os/process.h"
#include "os/threads.h"

#include <stdio.h>
#include <string.h>

static gp_nvrtc nvrtc;

#define PROBLEM(...) (void)snprintf(nvrtc.problem, sizeof nvrtc.problem, __VA_ARGS__)

// As a toolkit, conda and pip lay it out.
static void *open_under(const char *root, const char *name) {
  static const char *const folders[] = {"lib64", "lib", "nvidia/cu13/lib", "nvidia/cuda_nvrtc/lib"};
  void *library = NULL;
  char path[GP_PATH_BYTES];
  for (size_t k = 0; k < sizeof folders / sizeof *folders && !library; k++)
    if (snprintf(path, sizeof path, "%s/%s/%s", root, folders[k], name) < (int)sizeof path)
      library = gp_library_open(path);
  return library;
}

static void *open_in_site_packages(const char *root, const char *name) {
  char path[GP_PATH_BYTES];
  gp_folder *folder = gp_path_join(path, root, "lib") ? gp_folder_open(path) : NULL;
  if (!folder) return NULL;
  void *library = NULL;
  gp_file_status status;
  for (const char *python; !library && (python = gp_folder_next(folder, &status));)
    if (strncmp(python, "python", strlen("python")) == 0 &&
        snprintf(path, sizeof path, "%s/lib/%s/site-packages", root, python) < (int)sizeof path)
      library = open_under(path, name);
  gp_folder_close(folder);
  return library;
}

static void *open_named(const char *name) {
  const char *const roots[] = {gp_environment("CUDA_HOME"), gp_environment("VIRTUAL_ENV"),
                               gp_environment("CONDA_PREFIX"), "/usr/local/cuda", "/opt/cuda"};
  void *library = gp_library_open(name);
  for (size_t k = 0; k < sizeof roots / sizeof *roots && !library; k++)
    if (roots[k] && !(library = open_under(roots[k], name)))
      library = open_in_site_packages(roots[k], name);
  return library;
}

// A cubin runs on any driver of its compiler's major version or later, so that one is tried first.
static void *find_library(void) {
  const char *chosen = gp_environment("GPUPRIM_LIBNVRTC");
  if (chosen) return gp_library_open(chosen);
  const bool prefers_12 = gp_driver_open()->version / 1000 == 12;
  void *library = open_named(prefers_12 ? "libnvrtc.so.12" : "libnvrtc.so.13");
  return library ? library : open_named(prefers_12 ? "libnvrtc.so.13" : "libnvrtc.so.12");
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
    PROBLEM("NVRTC, NVIDIA's run-time compiler, was not found (%.400s); " GP_NVRTC_REMEDY,
            chosen ? gp_library_error() : "no libnvrtc.so.13 or libnvrtc.so.12");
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

nvrtc_result gp_nvrtc_warm_up(void) {
  static gp_mutex mutex = GP_MUTEX_INIT;
  static bool is_warm;
  nvrtc_result result = GP_NVRTC_SUCCESS;
  gp_lock(&mutex);
  if (!is_warm) gp_call_keeping_handlers(compile_nothing, &result);
  is_warm = result == GP_NVRTC_SUCCESS;
  gp_unlock(&mutex);
  return result;
}
