#include "cuda/queues.h"

#include "runtime/graph.h"

void gp_cuda_open_queue(gp_context *context, gp_device *device, gp_queue *queue) {
  GP_GPU_CALL(context, (gp_gpu *)device, "making a stream",
              StreamCreate((cu_stream *)&queue->handle, GP_CU_STREAM_NON_BLOCKING));
}

void gp_cuda_check_handle(gp_context *context, gp_device *device, void *handle) {
  gp_gpu *gpu = (gp_gpu *)device;
  cu_context owner = NULL;
  GP_GPU_CALL(context, gpu, "asking about the stream", StreamGetCtx(handle, &owner));
  if (owner != gpu->context)
    gp_fail(
        context, GP_ARGUMENT,
        "the stream is not in the CUDA context of %s; name its device, or make it in that context",
        device->name);
}

void gp_cuda_record_event(gp_context *context, gp_device *device, const gp_queue *queue,
                          void **event) {
  gp_gpu *gpu = (gp_gpu *)device;
  if (!gp_gpu_enter(context, gpu)) return;
  cu_result result = GP_CU_SUCCESS;
  if (!*event)
    result = GP_WITH_ROOM(context, gpu,
                          gpu->driver->EventCreate((cu_event *)event, GP_CU_EVENT_DISABLE_TIMING));
  if (!result) result = gpu->driver->EventRecord(*event, queue->handle);
  gp_gpu_check(context, gpu, result, "ordering streams");
  gp_gpu_leave(context, gpu);
}

void gp_cuda_wait_event(gp_context *context, gp_device *device, const gp_queue *queue,
                        void *event) {
  GP_GPU_CALL(context, (gp_gpu *)device, "ordering streams",
              StreamWaitEvent(queue->handle, event, 0));
}

// Leaves the context.
static bool has_arrived(gp_context *context, gp_gpu *gpu, cu_result result) {
  if (result != GP_CU_ERROR_NOT_READY) gp_gpu_check(context, gpu, result, "waiting");
  gp_gpu_leave(context, gpu);
  return result == GP_CU_SUCCESS;
}

bool gp_cuda_sync_event(gp_context *context, gp_device *device, void *event, bool waits) {
  gp_gpu *gpu = (gp_gpu *)device;
  const gp_driver *cu = gpu->driver;
  return gp_gpu_enter(context, gpu) &&
         has_arrived(context, gpu, (waits ? cu->EventSynchronize : cu->EventQuery)(event));
}

bool gp_cuda_sync_queue(gp_context *context, gp_device *device, const gp_queue *queue, bool waits) {
  gp_gpu *gpu = (gp_gpu *)device;
  const gp_driver *cu = gpu->driver;
  return gp_gpu_enter(context, gpu) &&
         has_arrived(context, gpu,
                     (waits ? cu->StreamSynchronize : cu->StreamQuery)(queue->handle));
}

static bool drain_queue(gp_device *device, int index) {
  const gp_queue *queue = &device->queues.at[index];
  if (!queue->is_borrowed) return !queue->handle || gp_cuda_sync_queue(NULL, device, queue, true);
  if (queue->time <= queue->finished) return true;
  return index == device->queue ? gp_cuda_sync_queue(NULL, device, queue, true)
                                : gp_cuda_sync_event(NULL, device, queue->events[0].handle, true);
}

void gp_cuda_drain(gp_device *device) {
  for (uint64_t rest = device->queues.others | 1; rest;) drain_queue(device, gp_next_queue(&rest));
}

static void destroy_events(gp_gpu *gpu, gp_queue *queue) {
  for (gp_event *event = queue->events; event < queue->events + GP_QUEUE_EVENTS; event++) {
    if (event->handle) GP_GPU_CALL(NULL, gpu, "", EventDestroy(event->handle));
    *event = (gp_event){0};
  }
}

static void close_queue(gp_gpu *gpu, int index) {
  gp_queue *queue = &gpu->device.queues.at[index];
  if (queue->handle && !queue->is_borrowed)
    GP_GPU_CALL(NULL, gpu, "", StreamDestroy(queue->handle));
  queue->handle = NULL;
  queue->is_borrowed = false;
  gpu->device.queues.others &= ~((uint64_t)1 << index);
}

void gp_cuda_trim_queues(gp_gpu *gpu) {
  for (uint64_t rest = gpu->device.queues.others | 1; rest;) {
    const int index = gp_next_queue(&rest);
    gp_queue *queue = &gpu->device.queues.at[index];
    if (!drain_queue(&gpu->device, index)) continue;
    queue->finished = queue->time;
    destroy_events(gpu, queue);
    if (index && !queue->streams) close_queue(gpu, index);
  }
}

void gp_cuda_close_queues(gp_gpu *gpu) {
  for (int index = 0; index < GP_MAX_QUEUES; index++) {
    destroy_events(gpu, &gpu->device.queues.at[index]);
    close_queue(gpu, index);
  }
}

typedef struct stopwatch {
  cu_event start;
  uint64_t started_at;
} stopwatch;

static cu_event record_time(gp_context *context, gp_gpu *gpu) {
  cu_event event = NULL;
  if (!gp_failed(context)) GP_GPU_CALL(context, gpu, "timing", EventCreate(&event, 0));
  if (event) GP_GPU_CALL(context, gpu, "timing", EventRecord(event, gp_gpu_stream(gpu)));
  return event;
}

// Other streams start after the first event, and end before the second.
void *gp_cuda_start_timer(gp_context *context, gp_device *device) {
  stopwatch *watch = gp_may_wait(context) ? gp_temporary(context, sizeof *watch) : NULL;
  if (!watch) return NULL;
  gp_note_work(device);
  *watch = (stopwatch){record_time(context, (gp_gpu *)device), device->queues.clock};
  device->timed_from = (gp_stamp){(uint64_t)1 << device->queue, watch->started_at};
  if (device->queues.others) gp_record_event(context, device, device->queue);
  return watch;
}

double gp_cuda_stop_timer(gp_context *context, gp_device *device, void *timer) {
  gp_gpu *gpu = (gp_gpu *)device;
  const stopwatch *watch = timer;
  if (!watch) return 0;
  for (int queue = 0; queue < GP_MAX_QUEUES && device->queues.others; queue++)
    if (device->queues.at[queue].time > watch->started_at)
      gp_wait_for_work(context, device, (gp_stamp){(uint64_t)1 << queue, UINT64_MAX});
  cu_event end = gp_device_ready(context, device) ? record_time(context, gpu) : NULL;
  gp_wait(context, device, 0);
  float milliseconds = 0;
  if (!gp_failed(context))
    GP_GPU_CALL(context, gpu, "timing", EventElapsedTime(&milliseconds, watch->start, end));
  if (watch->start) GP_GPU_CALL(NULL, gpu, "", EventDestroy(watch->start));
  if (end) GP_GPU_CALL(NULL, gpu, "", EventDestroy(end));
  return milliseconds / 1000.0;
}
