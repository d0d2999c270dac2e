#include "cuda/foreign.h"

#include "cuda/gpu.h"

#include <stdlib.h>
#include <string.h>

gp_location gp_locate(const void *address) {
  const gp_driver *driver = gp_driver_open();
  gp_location location = {.kind = GP_IN_HOST};
  unsigned type = 0, is_managed = 0;
  cu_pointer start = 0;
  size_t size = 0;
  int attributes[] = {GP_CU_POINTER_ATTRIBUTE_MEMORY_TYPE,      GP_CU_POINTER_ATTRIBUTE_IS_MANAGED,
                      GP_CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL,   GP_CU_POINTER_ATTRIBUTE_CONTEXT,
                      GP_CU_POINTER_ATTRIBUTE_RANGE_START_ADDR, GP_CU_POINTER_ATTRIBUTE_RANGE_SIZE,
                      GP_CU_POINTER_ATTRIBUTE_HOST_POINTER};
  void *values[] = {&type,  &is_managed, &location.ordinal,     &location.context,
                    &start, &size,       &location.host_address};
  if (*driver->problem || gp_driver_forked() || !address ||
      driver->PointerGetAttributes(GP_COUNT_OF(values), attributes, values, gp_cu_pointer(address)))
    return location;
  location.kind = is_managed                        ? GP_IN_MANAGED
                  : type == GP_CU_MEMORYTYPE_DEVICE ? GP_IN_GPU
                  : type == GP_CU_MEMORYTYPE_HOST   ? GP_IN_PINNED
                                                    : GP_IN_HOST;
  location.bytes_left = size ? (int64_t)(start + size - gp_cu_pointer(address)) : INT64_MAX;
  return location;
}

int gp_gpu_ordinal(const gp_device *device) {
  return (int)strtol(device->name + strlen("cuda:"), NULL, 10);
}

static bool has_attribute(const gp_device *device, int attribute) {
  const gp_gpu *gpu = (const gp_gpu *)device;
  int value = 0;
  gpu->driver->DeviceGetAttribute(&value, attribute, gpu->handle);
  return value;
}

bool gp_reaches(const gp_device *device, const gp_location *location) {
  if (!gp_is_cuda(&device->target)) return location->kind != GP_IN_GPU;
  if (location->kind == GP_IN_GPU) return location->ordinal == gp_gpu_ordinal(device);
  return location->kind != GP_IN_HOST ||
         has_attribute(device, GP_CU_DEVICE_ATTRIBUTE_PAGEABLE_MEMORY_ACCESS);
}

void *gp_address_on(gp_context *context, gp_device *device, const gp_location *location,
                    void *address) {
  if (location->kind != GP_IN_PINNED || gp_failed(context)) return address;
  if (!gp_is_cuda(&device->target)) return location->host_address;
  cu_pointer mapped = 0;
  GP_GPU_CALL(context, (gp_gpu *)device, "finding pinned memory, which must be mapped for the GPU,",
              MemHostGetDevicePointer(&mapped, location->host_address, 0));
  return (void *)(uintptr_t)mapped; // NOLINT(performance-no-int-to-ptr): the host never follows it
}

bool gp_note_managed_memory(gp_context *context) {
  bool is_exclusive = false;
  for (int k = 0; k < context->device_count; k++) {
    gp_device *device = context->devices[k];
    device->excludes_host =
        gp_is_cuda(&device->target) &&
        !has_attribute(device, GP_CU_DEVICE_ATTRIBUTE_CONCURRENT_MANAGED_ACCESS);
    is_exclusive |= device->excludes_host;
  }
  return is_exclusive;
}

bool gp_is_in_other_context(const gp_device *device, const gp_location *location) {
  return location->kind == GP_IN_GPU && location->context &&
         location->context != ((const gp_gpu *)device)->context;
}

void gp_gpu_borrow_context(gp_context *context, gp_device *device, void *theirs) {
  gp_gpu *gpu = (gp_gpu *)device;
  if (!gp_is_cuda(&device->target) || !theirs) {
    gp_fail(context, GP_ARGUMENT, "it takes the name of a GPU, and a context on that GPU");
  } else if (!gpu->context) {
    gpu->context = theirs;
    gpu->borrows_context = true;
  } else if (gpu->context != theirs) {
    gp_fail(context, GP_STATE, "%s already works in another context; call this before any work",
            device->name);
  }
}

bool gp_orphan_start(gp_context *context, gp_device *device, gp_orphan *orphan) {
  gp_gpu *gpu = (gp_gpu *)device;
  cu_context primary = NULL;
  *orphan = (gp_orphan){NULL, gpu->context, gpu->borrows_context ? -1 : gpu->handle};
  return gpu->borrows_context ||
         gp_gpu_check(context, gpu, gpu->driver->DevicePrimaryCtxRetain(&primary, gpu->handle),
                      "holding the context");
}

void gp_orphan_end(const gp_orphan *orphan) {
  const gp_driver *driver = gp_driver_open();
  if (gp_driver_forked()) return;
  cu_context left = NULL;
  if (orphan->data && driver->CtxPushCurrent(orphan->context) == GP_CU_SUCCESS) {
    driver->MemFree(gp_cu_pointer(orphan->data));
    driver->CtxPopCurrent(&left);
  }
  if (orphan->retained_gpu >= 0) driver->DevicePrimaryCtxRelease(orphan->retained_gpu);
}
