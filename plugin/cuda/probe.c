// Finding the GPUs that can be used.
#include "cuda/gpu.h"
#include "cuda/gpus.h"
#include "cuda/nvrtc.h"
#include "jit/bundle.h"
#include "jit/precompile.h"
#include "os/process.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static cu_result describe(const gp_driver *cu, int ordinal, gp_gpu *gpu) {
  gp_device *device = &gpu->device;
  int major = 0, minor = 0;
  size_t memory = 0;
  cu_result result = cu->DeviceGet(&gpu->handle, ordinal);
  if (!result) result = cu->DeviceGetName(device->model, sizeof device->model, gpu->handle);
  if (!result) result = cu->DeviceTotalMem(&memory, gpu->handle);
  if (!result)
    result = cu->DeviceGetAttribute(&major, GP_CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR,
                                    gpu->handle);
  if (!result)
    result = cu->DeviceGetAttribute(&minor, GP_CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR,
                                    gpu->handle);
  if (!result)
    result = cu->DeviceGetAttribute(&gpu->multiprocessors,
                                    GP_CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, gpu->handle);
  gpu->driver = cu;
  device->backend = &gp_cuda_backend;
  gpu->arch = 10 * major + minor;
  device->target = gp_cuda_target(gpu->arch);
  device->memory = (int64_t)memory;
  snprintf(device->name, sizeof device->name, "cuda:%d", ordinal % 100);
  return result;
}

static bool find_driver_problem(char *problem, size_t size) {
  const gp_driver *driver = gp_driver_open();
  if (*driver->problem) return snprintf(problem, size, "%s", driver->problem);
  return gp_driver_forked() &&
         snprintf(problem, size,
                  "no GPU can be used after a fork, as the parent had started the driver");
}

// A program that runs only its bundles' code does not load NVRTC at all.
static bool find_compiler_problem(const gp_context *context, char *problem, size_t size) {
  if (context->settings.bundles && !context->settings.compile && !gp_is_bundling(context))
    return snprintf(problem, size, "no bundle was made for a GPU, and compile = false");
  const gp_driver *driver = gp_driver_open();
  const gp_nvrtc *nvrtc = gp_nvrtc_open();
  if (*nvrtc->problem) return snprintf(problem, size, "%s", nvrtc->problem);
  const int major = driver->version / 1000;
  if (nvrtc->version / 1000 <= major) return false;
  return snprintf(problem, size,
                  "NVRTC %d.%d is too new for the driver, which is for CUDA %d.%d; update the "
                  "driver, or " GP_NVRTC_REMEDY,
                  nvrtc->version / 1000, nvrtc->version % 1000 / 10, major,
                  driver->version % 1000 / 10);
}

// A cubin runs on the later GPUs of its generation, but Jetson's are apart.
static bool runs_on(int cubin, int gpu) {
  enum { JETSON = 87 };
  return cubin == gpu || (cubin / 10 == gpu / 10 && cubin != JETSON && gpu != JETSON);
}

// Without a compiler, a GPU needs a bundle's cubins, or failing those its PTX.
static bool aim_at_bundles(const gp_bundle *bundles, gp_target *target) {
  for (int arch = target->arch; arch >= GP_OLDEST_ARCH; arch--) {
    const gp_target earlier = gp_cuda_target(arch);
    if (!runs_on(arch, target->arch) || !gp_bundles_serve(bundles, &earlier)) continue;
    target->arch = arch;
    return true;
  }
  target->portable = true;
  target->arch = GP_OLDEST_ARCH;
  return gp_bundles_serve(bundles, target);
}

// GPUPRIM_PTX_ARCH has a GPU run the code and the tiles of an older one.
static bool aim_at_chosen_arch(gp_target *target, char *problem, size_t size) {
  const char *chosen = gp_environment("GPUPRIM_PTX_ARCH");
  for (int arch = GP_OLDEST_ARCH; chosen && arch <= target->arch; arch++) {
    const gp_target older = gp_cuda_target(arch);
    if (strcmp(chosen, older.name) != 0) continue;
    *target = older;
    return target->portable = true;
  }
  if (chosen)
    snprintf(problem, size, "GPUPRIM_PTX_ARCH is \"%.40s\"; it must be from sm_%d to the GPU's %s",
             chosen, GP_OLDEST_ARCH, target->name);
  return !chosen;
}

void gp_cuda_probe(gp_context *context) {
  char *problem = context->why_no_gpu;
  const size_t size = sizeof context->why_no_gpu;
  if (find_driver_problem(problem, size)) return;
  const bool can_compile = !find_compiler_problem(context, problem, size);
  if (!can_compile && !context->settings.bundles) return;
  const gp_driver *driver = gp_driver_open();
  const int before = context->device_count;
  for (int ordinal = 0; ordinal < driver->device_count && ordinal < GP_MAX_DEVICES - 1; ordinal++) {
    gp_gpu *gpu = calloc(1, sizeof *gpu);
    if (!gpu) {
      gp_fail_host_memory(context);
      return;
    }
    const cu_result result = describe(driver, ordinal, gpu);
    gp_device *device = &gpu->device;
    if (result)
      gp_gpu_check(context, gpu, result, "asking about the GPU");
    else if (device->target.arch < GP_OLDEST_ARCH)
      snprintf(problem, size, "%s is %s; the oldest architecture that works is sm_%d",
               device->model, device->target.name, GP_OLDEST_ARCH);
    if (result || device->target.arch < GP_OLDEST_ARCH ||
        !(can_compile ? aim_at_chosen_arch(&device->target, problem, size)
                      : aim_at_bundles(context->settings.bundles, &device->target)))
      free(gpu);
    else
      context->devices[context->device_count++] = &gpu->device;
  }
  if (context->device_count > before) *problem = '\0';
}

gp_cuda_library gp_cuda_driver_library(void) {
  const gp_driver *driver = gp_driver_open();
  return (gp_cuda_library){driver->path, driver->version};
}

gp_cuda_library gp_cuda_compiler_library(void) {
  const gp_nvrtc *nvrtc = gp_nvrtc_open();
  return (gp_cuda_library){nvrtc->path, nvrtc->version};
}
