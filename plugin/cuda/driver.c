#include "cuda/driver.h"

#include "os/library.h"
#include "os/nvidia.h"
#include "os/process.h"
#include "os/threads.h"

#include <stdio.h>
#include <string.h>

static gp_driver driver;
static bool forked;

static void note_fork(void) { forked = true; }
bool gp_driver_forked(void) { return forked; }

#define PROBLEM(...) (void)snprintf(driver.problem, sizeof driver.problem, __VA_ARGS__)

typedef cu_result (*finder)(const char *name, void **function, int version, uint64_t flags,
                            int *status);

// `function` points to a function pointer.
static bool find_function(finder find, const char *name, int version, void *function) {
  void *address = NULL;
  if (find(name, &address, version, 0, NULL) != GP_CU_SUCCESS) return false;
  memcpy(function, &address, sizeof address);
  return address;
}

static bool find_functions(void *library) {
  finder find;
  if (!gp_library_find(library, "cuGetProcAddress_v2", &find)) return false;
#define GP_FIND(name, parameters)                                                                  \
  &&find_function(find, "cu" #name, GP_DRIVER_LOOP_ABI, &driver.name)
  driver.has_loops = true GP_DRIVER_LOOP_FUNCTIONS(GP_FIND);
#undef GP_FIND
#define GP_FIND(name, parameters) &&find_function(find, "cu" #name, GP_DRIVER_ABI, &driver.name)
  driver.has_opengl = true GP_DRIVER_OPENGL_FUNCTIONS(GP_FIND);
  return true GP_DRIVER_FUNCTIONS(GP_FIND);
#undef GP_FIND
}

static void open_driver(void) {
  const char *chosen = gp_environment("GPUPRIM_LIBCUDA");
  void *library = gp_library_open(chosen ? chosen : GP_DRIVER_LIBRARY);
  if (!library) {
    PROBLEM("no NVIDIA driver was found (%.400s); install one for CUDA 12 or later, or set "
            "GPUPRIM_LIBCUDA to its " GP_DRIVER_LIBRARY,
            gp_library_error());
    return;
  }
  gp_library_path(library, driver.path, sizeof driver.path);
  if (!find_functions(library)) {
    PROBLEM("%.400s is no driver for CUDA 12 or later; install a newer NVIDIA driver", driver.path);
    return;
  }

  gp_watch_forks(NULL, NULL, note_fork);
  int count = 0;
  cu_result result = driver.DriverGetVersion(&driver.version);
  if (result == GP_CU_SUCCESS) result = driver.Init(0);
  if (result == GP_CU_SUCCESS) result = driver.DeviceGetCount(&count);
  if (result == GP_CU_ERROR_NO_DEVICE || (result == GP_CU_SUCCESS && count == 0))
    PROBLEM("the NVIDIA driver finds no GPU; check nvidia-smi and CUDA_VISIBLE_DEVICES");
  else if (result != GP_CU_SUCCESS)
    PROBLEM("the NVIDIA driver did not start (%s); check nvidia-smi, or install the driver again",
            gp_driver_error_name(result));
  else
    driver.device_count = count;
}

const gp_driver *gp_driver_open(void) {
  static gp_once once = GP_ONCE_INIT;
  gp_call_once(&once, open_driver);
  return &driver;
}

const char *gp_driver_error_name(cu_result error) {
  const char *name = NULL;
  return driver.GetErrorName(error, &name) == GP_CU_SUCCESS && name ? name : "an unknown error";
}
