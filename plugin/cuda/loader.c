#include "cuda/loader.h"

#include "cuda/errata.h"
#include "cuda/faults.h"
#include "cuda/nvrtc.h"

#include <string.h>

static void fail_refused(gp_context *context, const gp_gpu *gpu, cu_result result) {
  const int driver = gpu->driver->version;
  // A shipped program has no NVRTC to name, and must not load one.
  if (context->settings.bundles && !context->settings.compile) {
    gp_fail(
        context, GP_DEVICE,
        "the driver, for CUDA %d.%d, refused a bundle's kernel for %s (%s); update the driver, or "
        "make the bundle with an older NVRTC",
        driver / 1000, driver % 1000 / 10, gpu->device.target.name, gp_driver_error_name(result));
    return;
  }
  const int compiler = gp_nvrtc_open()->version;
  gp_fail(context, GP_DEVICE,
          "the driver, for CUDA %d.%d, refused a kernel that NVRTC %d.%d compiled for %s (%s); "
          "update the driver, or set GPUPRIM_LIBNVRTC to an NVRTC that is no newer than it",
          driver / 1000, driver % 1000 / 10, compiler / 1000, compiler % 1000 / 10,
          gpu->device.target.name, gp_driver_error_name(result));
}

static bool check(gp_context *context, gp_gpu *gpu, cu_result result) {
  if (result && result != GP_CU_ERROR_OUT_OF_MEMORY && !gp_cause_of_fault(result))
    fail_refused(context, gpu, result);
  return gp_gpu_check(context, gpu, result, "loading a kernel");
}

// Gives false, without failing, if the cubin is miscompiled.
static bool load_cubin(gp_context *context, gp_gpu *gpu, const gp_text *cubin, const char *ptx,
                       cu_module *module) {
  return !gp_is_miscompiled(cubin, gpu->arch, (gp_provenance){ptx, gpu->driver->version}) &&
         check(context, gpu,
               GP_WITH_ROOM(context, gpu, gpu->driver->ModuleLoadData(module, cubin->data)));
}

// The driver would take PTX as it is, but only its linker shows the cubin that it makes of it.
static bool load_ptx(gp_context *context, gp_gpu *gpu, char *ptx, bool optimises,
                     cu_module *module) {
  const gp_driver *cu = gpu->driver;
  int option = GP_CU_JIT_OPTIMIZATION_LEVEL;
  void *level_zero = NULL, *code = NULL;
  const unsigned options = optimises ? 0 : 1;
  cu_linker linker = NULL;
  if (!check(context, gpu,
             GP_WITH_ROOM(context, gpu, cu->LinkCreate(options, &option, &level_zero, &linker))))
    return false;
  size_t bytes = 0;
  cu_result result = cu->LinkAddData(linker, GP_CU_JIT_INPUT_PTX, ptx, strlen(ptx) + 1, "gpuprim",
                                     options, &option, &level_zero);
  if (!result) result = cu->LinkComplete(linker, &code, &bytes);
  const bool is_loaded =
      check(context, gpu, result) &&
      load_cubin(context, gpu, &(gp_text){.data = code, .length = bytes}, ptx, module);
  gp_gpu_check(NULL, gpu, cu->LinkDestroy(linker), "");
  return is_loaded;
}

bool gp_load_code(gp_context *context, gp_gpu *gpu, const gp_text *code, cu_module *module) {
  const bool is_loaded =
      gp_is_cubin(code)
          ? load_cubin(context, gpu, code, NULL, module)
          : load_ptx(context, gpu, code->data, true, module) ||
                (!gp_failed(context) && load_ptx(context, gpu, code->data, false, module));
  if (!is_loaded)
    gp_fail(
        context, GP_COMPILE,
        "NVIDIA's compiler gets this kernel wrong for sm_%d, even unoptimised; where a value is "
        "clamped and then compared with its bound, compare it first",
        gpu->arch);
  return is_loaded;
}
