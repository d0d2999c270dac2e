#include "cuda/image.h"

#include "cuda/loader.h"
#include "runtime/external.h"

#include <stdlib.h>

struct gp_image {
  gp_gpu *gpu;
  cu_module module;
  int references;
  int64_t weight;
  gp_image *next_retired;
};

// What a function may take without asking, with its own shared variables.
enum { USUAL_SHARED_BYTES = 48 << 10 };
// How much the dropped modules that await the collector may weigh, beyond the live ones.
static const int64_t slack = (int64_t)256 << 20;

static void drop_reference(void *owner) {
  gp_image *image = owner;
  if (--image->references > 0) return;
  image->gpu->images.weight -= image->weight;
  image->next_retired = image->gpu->images.retired;
  image->gpu->images.retired = image;
}

static gp_memory *import_from_image(gp_context *context, gp_image *image, void *data,
                                    int64_t bytes) {
  image->references++;
  gp_memory *memory = gp_import_memory(context, &image->gpu->device, data, bytes,
                                       (gp_owner){.release = drop_reference, .closure = image});
  if (!memory) drop_reference(image);
  return memory;
}

void gp_unload_retired_images(gp_device *device) {
  gp_gpu *gpu = (gp_gpu *)device;
  while (gpu->images.retired) {
    gp_image *image = gpu->images.retired;
    gpu->images.retired = image->next_retired;
    GP_GPU_CALL(NULL, gpu, "", ModuleUnload(image->module));
    free(image);
  }
}

// The collector sees a module as a few bytes, so it is run as their weight grows.
static void make_room(gp_context *context, gp_gpu *gpu, int64_t weight) {
  if (context->settings.auto_collect &&
      gpu->images.weight + weight > gpu->images.collect_at + slack) {
    context->collect(context, false);
    gpu->images.collect_at = 2 * gpu->images.weight;
  }
  gp_release_retired(context, &gpu->device);
  gp_unload_retired_images(&gpu->device);
}

gp_memory *gp_load_image(gp_context *context, gp_device *device, const gp_text *code,
                         int64_t weight, gp_image **image) {
  gp_gpu *gpu = (gp_gpu *)device;
  if (gp_device_ready(context, device)) make_room(context, gpu, weight);
  if (gp_failed(context)) return NULL;
  gp_image *fresh = malloc(sizeof *fresh);
  if (!fresh) {
    gp_fail_host_memory(context);
    return NULL;
  }
  *fresh = (gp_image){.gpu = gpu, .weight = weight};
  if (gp_gpu_enter(context, gpu)) {
    if (!gp_load_code(context, gpu, code, &fresh->module)) fresh->module = NULL;
    gp_gpu_leave(context, gpu);
  }
  if (!fresh->module) {
    free(fresh);
    return NULL;
  }
  gpu->images.weight += weight;
  *image = fresh;
  return import_from_image(context, fresh, NULL, 0);
}

gp_memory *gp_image_variable(gp_context *context, gp_image *image, const char *symbol) {
  if (gp_failed(context)) return NULL;
  cu_pointer pointer = 0;
  size_t bytes = 0;
  GP_GPU_CALL(context, image->gpu, "finding a variable",
              ModuleGetGlobal(&pointer, &bytes, image->module, symbol));
  if (gp_failed(context)) return NULL;
  image->weight += (int64_t)bytes;
  image->gpu->images.weight += (int64_t)bytes;
  // NOLINTNEXTLINE(performance-no-int-to-ptr): the host never follows it
  return import_from_image(context, image, (void *)(uintptr_t)pointer, (int64_t)bytes);
}

static cu_result look_up(const gp_image *image, const char *symbol, gp_loaded_kernel *function) {
  const gp_driver *cu = image->gpu->driver;
  const struct {
    int attribute, *value;
  } questions[] = {{GP_CU_FUNC_ATTRIBUTE_NUM_REGS, &function->resources.registers},
                   {GP_CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES, &function->resources.shared_bytes},
                   {GP_CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES, &function->resources.local_bytes},
                   {GP_CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK, &function->most_threads}};
  cu_result result = cu->ModuleGetFunction((cu_function *)&function->handle, image->module, symbol);
  for (int k = 0; k < GP_COUNT_OF(questions) && !result; k++)
    result = cu->FuncGetAttribute(questions[k].value, questions[k].attribute, function->handle);
  if (!result)
    result = cu->DeviceGetAttribute(&function->most_dynamic_bytes,
                                    GP_CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN,
                                    image->gpu->handle);
  function->most_dynamic_bytes -= function->resources.shared_bytes;
  function->dynamic_bytes = USUAL_SHARED_BYTES - function->resources.shared_bytes;
  return result;
}

void gp_image_function(gp_context *context, gp_image *image, const char *symbol,
                       gp_loaded_kernel *function) {
  if (gp_failed(context) || !gp_gpu_enter(context, image->gpu)) return;
  if (!gp_gpu_check(context, image->gpu,
                    GP_WITH_ROOM(context, image->gpu, look_up(image, symbol, function)),
                    "loading a kernel"))
    function->handle = NULL;
  gp_gpu_leave(context, image->gpu);
}

void gp_image_launch(gp_context *context, gp_image *image, gp_loaded_kernel *function,
                     const gp_launch *launch) {
  const int bytes = (int)launch->shared_bytes;
  if (!gp_failed(context) && bytes > function->dynamic_bytes) {
    GP_GPU_CALL(context, image->gpu, "asking for shared memory",
                FuncSetAttribute(function->handle,
                                 GP_CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, bytes));
    if (!gp_failed(context)) function->dynamic_bytes = bytes;
  }
  if (!gp_failed(context)) gp_gpu_launch(context, image->gpu, launch);
}
