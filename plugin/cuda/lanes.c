#include "cuda/lanes.h"

#include "core/graph.h"

void gp_cuda_open_lane(gp_context *context, gp_device *device, gp_lane *lane) {
  GP_GPU_CALL(context, (gp_gpu *)device, "making a stream",
              StreamCreate((cu_stream *)&lane->handle, GP_CU_STREAM_NON_BLOCKING));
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

void gp_cuda_mark(gp_context *context, gp_device *device, const gp_lane *lane, void **event) {
  gp_gpu *gpu = (gp_gpu *)device;
  if (!gp_gpu_enter(context, gpu)) return;
  cu_result result = GP_CU_SUCCESS;
  if (!*event) result = gpu->driver->EventCreate((cu_event *)event, GP_CU_EVENT_DISABLE_TIMING);
  if (!result) result = gpu->driver->EventRecord(*event, lane->handle);
  gp_gpu_check(context, gpu, result, "ordering streams");
  gp_gpu_leave(context, gpu);
}

void gp_cuda_follow(gp_context *context, gp_device *device, const gp_lane *lane, void *event) {
  GP_GPU_CALL(context, (gp_gpu *)device, "ordering streams",
              StreamWaitEvent(lane->handle, event, 0));
}

// Leaves the context.
static bool has_arrived(gp_context *context, gp_gpu *gpu, cu_result result) {
  if (result != GP_CU_ERROR_NOT_READY) gp_gpu_check(context, gpu, result, "waiting");
  gp_gpu_leave(context, gpu);
  return result == GP_CU_SUCCESS;
}

bool gp_cuda_reach(gp_context *context, gp_device *device, void *event, bool waits) {
  gp_gpu *gpu = (gp_gpu *)device;
  const gp_driver *cu = gpu->driver;
  return gp_gpu_enter(context, gpu) &&
         has_arrived(context, gpu, (waits ? cu->EventSynchronize : cu->EventQuery)(event));
}

bool gp_cuda_finish(gp_context *context, gp_device *device, const gp_lane *lane, bool waits) {
  gp_gpu *gpu = (gp_gpu *)device;
  const gp_driver *cu = gpu->driver;
  return gp_gpu_enter(context, gpu) &&
         has_arrived(context, gpu, (waits ? cu->StreamSynchronize : cu->StreamQuery)(lane->handle));
}

static bool drain_lane(gp_device *device, int index) {
  const gp_lane *lane = &device->lanes.at[index];
  if (!lane->is_borrowed) return !lane->handle || gp_cuda_finish(NULL, device, lane, true);
  if (lane->time <= lane->finished) return true;
  return index == device->lane ? gp_cuda_finish(NULL, device, lane, true)
                               : gp_cuda_reach(NULL, device, lane->marks[0].event, true);
}

void gp_cuda_drain(gp_device *device) {
  for (uint64_t rest = device->lanes.others | 1; rest;) drain_lane(device, gp_next_lane(&rest));
}

static void drop_marks(gp_gpu *gpu, gp_lane *lane) {
  for (gp_mark *mark = lane->marks; mark < lane->marks + GP_MARKS; mark++) {
    if (mark->event) GP_GPU_CALL(NULL, gpu, "", EventDestroy(mark->event));
    *mark = (gp_mark){0};
  }
}

static void close_lane(gp_gpu *gpu, int index) {
  gp_lane *lane = &gpu->device.lanes.at[index];
  if (lane->handle && !lane->is_borrowed) GP_GPU_CALL(NULL, gpu, "", StreamDestroy(lane->handle));
  lane->handle = NULL;
  lane->is_borrowed = false;
  gpu->device.lanes.others &= ~((uint64_t)1 << index);
}

void gp_cuda_trim_lanes(gp_gpu *gpu) {
  for (uint64_t rest = gpu->device.lanes.others | 1; rest;) {
    const int index = gp_next_lane(&rest);
    gp_lane *lane = &gpu->device.lanes.at[index];
    if (!drain_lane(&gpu->device, index)) continue;
    lane->finished = lane->time;
    drop_marks(gpu, lane);
    if (index && !lane->streams) close_lane(gpu, index);
  }
}

void gp_cuda_close_lanes(gp_gpu *gpu) {
  for (int index = 0; index < GP_MAX_LANES; index++) {
    drop_marks(gpu, &gpu->device.lanes.at[index]);
    close_lane(gpu, index);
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
void *gp_cuda_mark_time(gp_context *context, gp_device *device) {
  stopwatch *watch = gp_may_wait(context) ? gp_temporary(context, sizeof *watch) : NULL;
  if (!watch) return NULL;
  gp_note_work(device);
  *watch = (stopwatch){record_time(context, (gp_gpu *)device), device->lanes.clock};
  device->timed_from = (gp_stamp){(uint64_t)1 << device->lane, watch->started_at};
  if (device->lanes.others) gp_mark_lane(context, device, device->lane);
  return watch;
}

double gp_cuda_seconds_since(gp_context *context, gp_device *device, void *mark) {
  gp_gpu *gpu = (gp_gpu *)device;
  const stopwatch *watch = mark;
  if (!watch) return 0;
  for (int lane = 0; lane < GP_MAX_LANES && device->lanes.others; lane++)
    if (device->lanes.at[lane].time > watch->started_at)
      gp_follow(context, device, (gp_stamp){(uint64_t)1 << lane, UINT64_MAX});
  cu_event end = gp_device_ready(context, device) ? record_time(context, gpu) : NULL;
  gp_wait(context, device, 0);
  float milliseconds = 0;
  if (!gp_failed(context))
    GP_GPU_CALL(context, gpu, "timing", EventElapsedTime(&milliseconds, watch->start, end));
  if (watch->start) GP_GPU_CALL(NULL, gpu, "", EventDestroy(watch->start));
  if (end) GP_GPU_CALL(NULL, gpu, "", EventDestroy(end));
  return milliseconds / 1000.0;
}
