#include "cuda/graphics.h"

#include "cuda/gpu.h"

void *gp_cuda_register_gl(gp_context *context, gp_device *device, unsigned name) {
  gp_gpu *gpu = (gp_gpu *)device;
  cu_resource resource = NULL;
  if (!gpu->driver->has_opengl || !gp_gpu_enter(context, gpu)) return NULL;
  const cu_result result = gpu->driver->GraphicsGLRegisterBuffer(&resource, name, 0);
  gp_gpu_leave(context, gpu);
  return result == GP_CU_SUCCESS ? resource : NULL;
}

void gp_cuda_unregister_gl(gp_device *device, void *resource) {
  GP_GPU_CALL(NULL, (gp_gpu *)device, "", GraphicsUnregisterResource(resource));
}

void *gp_cuda_map_gl(gp_context *context, gp_device *device, void *resource, int64_t *bytes) {
  gp_gpu *gpu = (gp_gpu *)device;
  cu_resource one = resource;
  GP_GPU_CALL(context, gpu, "mapping an OpenGL buffer",
              GraphicsMapResources(1, &one, gp_gpu_stream(gpu)));
  if (gp_failed(context)) return NULL;
  cu_pointer address = 0;
  size_t size = 0;
  GP_GPU_CALL(context, gpu, "mapping an OpenGL buffer",
              GraphicsResourceGetMappedPointer(&address, &size, one));
  if (gp_failed(context)) gp_cuda_unmap_gl(NULL, device, resource);
  *bytes = (int64_t)size;
  return (void *)(uintptr_t)address; // NOLINT(performance-no-int-to-ptr): the host never follows it
}

void gp_cuda_unmap_gl(gp_context *context, gp_device *device, void *resource) {
  gp_gpu *gpu = (gp_gpu *)device;
  cu_resource one = resource;
  GP_GPU_CALL(context, gpu, "giving back an OpenGL buffer",
              GraphicsUnmapResources(1, &one, gp_gpu_stream(gpu)));
}
