// The device interface over the CUDA driver, in the primary context.
#include "cuda/gpu.h"

#include "cuda/algorithms.h"
#include "cuda/faults.h"
#include "cuda/gpus.h"
#include "cuda/graphs.h"
#include "cuda/image.h"
#include "cuda/loader.h"
#include "cuda/queues.h"
#include "cuda/transfers.h"
#include "cuda/tuning.h"
#include "os/machine.h"
#include "runtime/graph.h"

#include <stdio.h>
#include <stdlib.h>

static void fail_faulted(gp_context *context, const gp_gpu *gpu) {
  gp_fail(context, GP_DEVICE,
          "%s is lost until the process ends (%s): %s. The CPU device still works",
          gpu->device.name, gp_driver_error_name(gpu->fault), gp_cause_of_fault(gpu->fault));
}

// With no `context`, only remembers a lasting fault.
bool gp_gpu_check(gp_context *context, gp_gpu *gpu, cu_result result, const char *doing) {
  if (result == GP_CU_SUCCESS) return true;
  if (gp_cause_of_fault(result)) gpu->fault = result;
  if (!context) return false;
  const char *text = NULL;
  gpu->driver->GetErrorString(result, &text);
  if (gpu->fault) fail_faulted(context, gpu);
  gp_fail(context, result == GP_CU_ERROR_OUT_OF_MEMORY ? GP_MEMORY : GP_DEVICE,
          "%s failed on %s: %s (%s)", doing, gpu->device.name, text ? text : "no reason given",
          gp_driver_error_name(result));
  return false;
}

bool gp_gpu_made_room(gp_context *context, gp_gpu *gpu, cu_result result) {
  gpu->last_result = result;
  if (result != GP_CU_ERROR_OUT_OF_MEMORY || !context || !gpu->device.pool.bytes_spare)
    return false;
  gp_trim(context, &gpu->device);
  return true;
}

bool gp_gpu_enter(gp_context *context, gp_gpu *gpu) {
  return gpu->context && !gp_driver_forked() &&
         gp_gpu_check(context, gpu, gpu->driver->CtxPushCurrent(gpu->context),
                      "entering the context");
}

void gp_gpu_leave(gp_context *context, gp_gpu *gpu) {
  cu_context left = NULL;
  gp_gpu_check(context, gpu, gpu->driver->CtxPopCurrent(&left), "leaving the context");
}

void gp_gpu_launch(gp_context *context, gp_gpu *gpu, const gp_launch *launch) {
  if (context->recording) {
    gp_record(context, &gpu->device, (gp_command){.kind = GP_LAUNCH, .launch = *launch});
    return;
  }
  if (gp_failed(context) || !gp_gpu_enter(context, gpu)) return;
  gp_note_work(&gpu->device);
  const unsigned *blocks = launch->blocks, *threads = launch->threads;
  cu_launch_attribute early = {GP_CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION,
                               .value = 1};
  const cu_launch shape = {{blocks[0], blocks[1], blocks[2]},
                           {threads[0], threads[1], threads[2]},
                           launch->shared_bytes,
                           gp_gpu_stream(gpu),
                           &early,
                           launch->may_start_early};
  const cu_result result = GP_WITH_ROOM(
      context, gpu, gpu->driver->LaunchKernelEx(&shape, launch->function, launch->arguments, NULL));
  context->stats.launches += gp_gpu_check(context, gpu, result, "a launch");
  gp_gpu_leave(context, gpu);
}

// NOLINTNEXTLINE(performance-no-int-to-ptr): the host never follows it
static void *address_of(cu_pointer pointer) { return (void *)(uintptr_t)pointer; }

static cu_result start(gp_gpu *gpu) {
  const gp_driver *cu = gpu->driver;
  gp_device *device = &gpu->device;
  cu_result result = GP_CU_SUCCESS;
  cu_pointer pointer = 0;
  cu_stream *stream = (cu_stream *)&device->queues.at[0].handle;
  if (!*stream && (result = cu->StreamCreate(stream, GP_CU_STREAM_NON_BLOCKING))) return result;
  if (!device->log) {
    if ((result = cu->MemAlloc(&pointer, sizeof *device->log))) return result;
    device->log = address_of(pointer);
  }
  if (!device->mailbox &&
      (result = cu->MemHostAlloc((void **)&device->mailbox, sizeof *device->mailbox,
                                 GP_CU_MEMHOSTALLOC_DEVICEMAP)))
    return result;
  if ((result = cu->MemHostGetDevicePointer(&pointer, device->mailbox, 0))) return result;
  *device->mailbox = (gp_mailbox){0};
  device->mailbox_memory = (gp_memory){.device = device, .data = address_of(pointer)};
  const gp_device_log log = {.first = address_of(pointer + offsetof(gp_mailbox, async_error))};
  result = cu->MemcpyHtoDAsync(gp_cu_pointer(device->log), &log, sizeof log, *stream);
  return result ? result : cu->StreamSynchronize(*stream); // as every stream relies on the log
}

static void prepare(gp_context *context, gp_device *device) {
  gp_gpu *gpu = (gp_gpu *)device;
  if (gp_driver_forked())
    gp_fail(context, GP_DEVICE,
            "%s cannot be used after a fork, as the parent had started the driver; fork first, or "
            "use the CPU device",
            device->name);
  else if (gpu->fault)
    fail_faulted(context, gpu);
  if (gpu->started || gp_failed(context)) return;
  if (!gpu->context)
    gp_gpu_check(context, gpu, gpu->driver->DevicePrimaryCtxRetain(&gpu->context, gpu->handle),
                 "starting");
  if (gp_failed(context) || !gp_gpu_enter(context, gpu)) return;
  gpu->started = gp_gpu_check(context, gpu, start(gpu), "starting");
  gp_gpu_leave(context, gpu);
}

static bool is_working(const gp_device *device) {
  const gp_gpu *gpu = (const gp_gpu *)device;
  return gpu->started && !gpu->fault && !gp_driver_forked();
}

static void release(gp_device *device, void *data) {
  GP_GPU_CALL(NULL, (gp_gpu *)device, "", MemFree(gp_cu_pointer(data)));
}

static void trim(gp_device *device) {
  gp_cuda_free_stagings(device);
  gp_cuda_trim_queues((gp_gpu *)device);
  gp_unload_retired_images(device);
}

static void close_gpu(gp_device *device) {
  gp_gpu *gpu = (gp_gpu *)device;
  gp_cuda_close_queues(gpu);
  if (device->log) release(device, device->log);
  if (device->mailbox) GP_GPU_CALL(NULL, gpu, "", MemFreeHost(device->mailbox));
  if (gpu->context && !gpu->borrows_context && !gp_driver_forked())
    gpu->driver->DevicePrimaryCtxRelease(gpu->handle);
  free(gpu);
}

static void *allocate(gp_context *context, gp_device *device, int64_t bytes) {
  gp_gpu *gpu = (gp_gpu *)device;
  if (!gp_gpu_enter(context, gpu)) return NULL;
  cu_pointer pointer = 0;
  const cu_result result = gpu->driver->MemAlloc(&pointer, (size_t)bytes);
  if (result != GP_CU_ERROR_OUT_OF_MEMORY) gp_gpu_check(context, gpu, result, "allocating");
  gp_gpu_leave(context, gpu);
  return result == GP_CU_SUCCESS ? address_of(pointer) : NULL;
}

static void zero(gp_context *context, gp_device *device, void *data, int64_t bytes) {
  gp_gpu *gpu = (gp_gpu *)device;
  GP_GPU_CALL(context, gpu, "clearing memory",
              MemsetD8Async(gp_cu_pointer(data), 0, (size_t)bytes, gp_gpu_stream(gpu)));
}

// A short reduction's answer arrives microseconds before the driver would say that it is done.
static bool await_answer(const gp_device *device, int words) {
  const gp_mailbox *mailbox = device->mailbox;
  int arrived = 0;
  for (const int64_t deadline = gp_nanoseconds() + 50000;
       arrived < words && gp_nanoseconds() < deadline;)
    arrived += __atomic_load_n(&mailbox->answer[arrived], __ATOMIC_ACQUIRE) != GP_PENDING;
  return arrived == words;
}

static cu_result fit_kernel(const gp_gpu *gpu, gp_kernel *kernel) {
  const gp_driver *cu = gpu->driver;
  const gp_variant *variant = &kernel->variant;
  cu_result result =
      cu->ModuleGetFunction((cu_function *)&kernel->function, kernel->module, "gp_kernel");
  if (!result && variant->shared_bytes)
    result =
        cu->FuncSetAttribute(kernel->function, GP_CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
                             variant->shared_bytes);
  // Code for an older architecture, as a bundle may hold, does not wait for the kernel before it.
  kernel->variant.may_start_early &= gpu->device.target.arch >= 90;
  int blocks = 0;
  if (!result)
    result = cu->OccupancyMaxActiveBlocksPerMultiprocessor(
        &blocks, kernel->function, variant->threads, (size_t)variant->shared_bytes);
  kernel->resident_blocks = (int)gp_max(blocks, 1) * gpu->multiprocessors;
  return result;
}

static void unload(gp_device *device, gp_kernel *kernel) {
  GP_GPU_CALL(NULL, (gp_gpu *)device, "", ModuleUnload(kernel->module));
}

static void load(gp_context *context, gp_device *device, const gp_binary *binary,
                 gp_kernel *kernel) {
  gp_gpu *gpu = (gp_gpu *)device;
  if (!gp_gpu_enter(context, gpu)) return;
  const bool is_loaded = gp_load_code(context, gpu, &binary->code, (cu_module *)&kernel->module);
  const cu_result result = is_loaded ? GP_WITH_ROOM(context, gpu, fit_kernel(gpu, kernel)) : 0;
  if (result == GP_CU_ERROR_INVALID_VALUE &&
      kernel->variant.shared_bytes > gp_shared_memory(device->target.arch))
    gp_fail(context, GP_ARGUMENT,
            "these items are too large for the shared memory of %s; use their positions in their "
            "place, and then gather",
            device->name);
  gp_gpu_check(context, gpu, result, "loading a kernel");
  gp_gpu_leave(context, gpu);
  if (is_loaded && gp_failed(context)) unload(device, kernel);
}

const gp_backend gp_cuda_backend = {
    .kind = "cuda",
    .prepare = prepare,
    .is_working = is_working,
    .close = close_gpu,
    .allocate = allocate,
    .release = release,
    .transfer = gp_cuda_transfer,
    .zero = zero,
    .drain = gp_cuda_drain,
    .load = load,
    .unload = unload,
    .run = gp_cuda_run,
    .start_timer = gp_cuda_start_timer,
    .stop_timer = gp_cuda_stop_timer,
    .launch_graph = gp_cuda_launch_graph,
    .open_queue = gp_cuda_open_queue,
    .check_handle = gp_cuda_check_handle,
    .record_event = gp_cuda_record_event,
    .wait_event = gp_cuda_wait_event,
    .sync_event = gp_cuda_sync_event,
    .sync_queue = gp_cuda_sync_queue,
    .await_answer = await_answer,
    .send = gp_cuda_send,
    .receive = gp_cuda_receive,
    .abandon = gp_cuda_abandon,
    .trim = trim,
    .why_no_loops = gp_cuda_why_no_loops,
    .build_graph = gp_cuda_build_graph,
    .destroy_graph = gp_cuda_destroy_graph,
};
