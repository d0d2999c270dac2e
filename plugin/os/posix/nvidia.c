#include "os/nvidia.h"

#include "os/files.h"
#include "os/library.h"
#include "os/process.h"

#include <stdio.h>
#include <string.h>

// As a toolkit, conda and pip lay it out.
static void *open_under(const char *root, const char *name) {
  static const char *const folders[] = {"lib64", "lib", "nvidia/cu13/lib", "nvidia/cuda_nvrtc/lib",
                                        "nvidia/nccl/lib"};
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

static void *open_anywhere(const char *name) {
  const char *const roots[] = {gp_environment("CUDA_HOME"), gp_environment("VIRTUAL_ENV"),
                               gp_environment("CONDA_PREFIX"), "/usr/local/cuda", "/opt/cuda"};
  void *library = gp_library_open(name);
  for (size_t k = 0; k < sizeof roots / sizeof *roots && !library; k++)
    if (roots[k] && !(library = open_under(roots[k], name)))
      library = open_in_site_packages(roots[k], name);
  return library;
}

void *gp_open_nvrtc(int major) {
  char name[32];
  snprintf(name, sizeof name, "libnvrtc.so.%d", major);
  return open_anywhere(name);
}

void *gp_open_nccl(void) { return open_anywhere("libnccl.so.2"); }

void gp_name_nvrtc_builtins(char *name, size_t size, int major, int minor) {
  snprintf(name, size, "libnvrtc-builtins.so.%d.%d", major, minor);
}
