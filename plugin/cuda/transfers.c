// A GPU reaches only pinned memory by itself. The driver copies any other through its own, on one
// thread and with the host waiting; nor does it promise to have read an upload when it returns. So
// all but small downloads go through staging buffers of ours.
#include "cuda/transfers.h"

#include "base/thread_pool.h"
#include "cuda/queues.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

enum {
  MOST_SHARING = 64 << 10, // an upload that shares its staging buffer with others
  SHARED_STAGING = 256 << 10,
  SMALLEST_STAGING = 4 << 10,
  PIECE = 8 << 20, // of a large transfer
  PIECES_IN_FLIGHT = 3,
  STRIPE = 256 << 10, // of a piece, for one thread to copy
  MOST_THREADS = 8,
};

typedef struct gp_staging {
  void *data, *event;
  int64_t bytes;
  gp_delivery *delivery; // that its contents are for, if any
  // Small uploads to this stream may fill the rest. The event of the latest stands for them all.
  cu_stream shared_by;
  int64_t filled;
  struct gp_staging *next;
} staging;

typedef struct stripes {
  char *to;
  const char *from;
  int64_t bytes;
  atomic_llong taken; // of those bytes
} stripes;

static void copy_stripes(void *closure) {
  stripes *copy = closure;
  for (int64_t first; (first = atomic_fetch_add(&copy->taken, STRIPE)) < copy->bytes;)
    memcpy(copy->to + first, copy->from + first, (size_t)gp_min(STRIPE, copy->bytes - first));
}

// One thread copies at a fraction of the bus's speed.
static void copy_on_host(const gp_context *context, void *to, const void *from, int64_t bytes) {
  const int threads = context && bytes >= 8 * (int64_t)STRIPE ? context->settings.threads : 1;
  gp_work_together((int)gp_min(threads, MOST_THREADS), copy_stripes,
                   &(stripes){to, from, bytes, 0});
}

static bool is_held(const staging *sent) { return sent->delivery && sent->delivery->is_held; }

// Gives whether the staging buffer is free again.
static bool unpack(gp_context *context, gp_gpu *gpu, staging *sent, bool waits) {
  if (sent->event && !gp_cuda_sync_event(context, &gpu->device, sent->event, waits)) return false;
  gp_delivery *delivery = sent->delivery;
  if (!delivery) return true;
  copy_on_host(context, delivery->to, sent->data, delivery->bytes);
  gp_cuda_abandon(delivery);
  return true;
}

// NULL, without failing, if the driver has no more to pin.
static staging *new_staging(gp_context *context, gp_gpu *gpu, int64_t bytes) {
  staging *fresh = calloc(1, sizeof *fresh);
  if (!fresh) gp_fail_host_memory(context);
  if (fresh && gp_gpu_enter(context, gpu)) {
    const cu_result result = gpu->driver->MemHostAlloc(&fresh->data, (size_t)bytes, 0);
    if (result != GP_CU_ERROR_OUT_OF_MEMORY) gp_gpu_check(context, gpu, result, "pinning memory");
    gp_gpu_leave(context, gpu);
    fresh->bytes = bytes;
    if (result == GP_CU_SUCCESS) return fresh;
  }
  free(fresh);
  return NULL;
}

// With `may_wait`, it waits for the oldest of this size once there are enough of them. NULL,
// perhaps without failing, if there is none to be had.
static staging *take_staging(gp_context *context, gp_gpu *gpu, int64_t least, bool may_wait) {
  int64_t bytes = SMALLEST_STAGING, busy_bytes = 0;
  while (bytes < least) bytes *= 2;
  staging **link = &gpu->stagings, **oldest = NULL;
  for (; *link && !gp_failed(context); link = &(*link)->next) {
    if ((*link)->bytes != bytes || is_held(*link)) continue;
    if (unpack(context, gpu, *link, false)) break;
    if (!oldest) oldest = link;
    busy_bytes += bytes;
  }
  if (gp_failed(context)) return NULL;
  if (!*link && may_wait && busy_bytes >= (int64_t)PIECES_IN_FLIGHT * PIECE)
    unpack(context, gpu, *(link = oldest), true);
  if (!*link) *link = new_staging(context, gpu, bytes);
  staging *taken = *link;
  if (!taken || gp_failed(context)) return NULL;

  *link = taken->next;
  while (*link) link = &(*link)->next;
  taken->next = NULL;
  taken->shared_by = NULL;
  taken->filled = 0;
  return *link = taken;
}

// Comes after the copy that uses the staging buffer. With no event to say when that is done, it
// waits.
static void seal(gp_context *context, gp_gpu *gpu, staging *used) {
  const gp_queue *queue = &gpu->device.queues.at[gpu->device.queue];
  if (!gp_failed(context)) gp_cuda_record_event(context, &gpu->device, queue, &used->event);
  if (gp_failed(context)) gp_cuda_sync_queue(NULL, &gpu->device, queue, true);
}

static staging *share_staging(gp_context *context, gp_gpu *gpu, int64_t bytes) {
  cu_stream stream = gp_gpu_stream(gpu);
  staging *shared = gpu->stagings;
  while (shared && (shared->shared_by != stream || shared->filled + bytes > shared->bytes))
    shared = shared->next;
  if (!shared) shared = take_staging(context, gpu, SHARED_STAGING, true);
  if (shared) shared->shared_by = stream;
  return shared;
}

static void upload_piece(gp_context *context, gp_gpu *gpu, void *to, const void *from,
                         int64_t bytes) {
  staging *staged = bytes > MOST_SHARING ? take_staging(context, gpu, bytes, true)
                                         : share_staging(context, gpu, bytes);
  if (gp_failed(context)) return;
  if (staged) {
    char *room = (char *)staged->data + staged->filled;
    copy_on_host(context, room, from, bytes);
    from = room;
    staged->filled += gp_round_up(bytes, 16);
  }
  GP_GPU_CALL(context, gpu, "an upload",
              MemcpyHtoDAsync(gp_cu_pointer(to), from, (size_t)bytes, gp_gpu_stream(gpu)));
  if (staged)
    seal(context, gpu, staged);
  else
    gp_cuda_sync_queue(context, &gpu->device, &gpu->device.queues.at[gpu->device.queue], true);
}

// It is complete only after a wait.
static void download_to(gp_context *context, gp_gpu *gpu, void *to, const void *from,
                        int64_t bytes) {
  if (gp_failed(context)) return;
  GP_GPU_CALL(context, gpu, "a download",
              MemcpyDtoHAsync(to, gp_cu_pointer(from), (size_t)bytes, gp_gpu_stream(gpu)));
}

void gp_cuda_send(gp_context *context, gp_device *device, gp_delivery *delivery, const void *from) {
  gp_gpu *gpu = (gp_gpu *)device;
  staging *sent = take_staging(context, gpu, delivery->bytes, false);
  download_to(context, gpu, sent ? sent->data : delivery->to, from, delivery->bytes);
  if (!sent) {
    gp_cuda_sync_queue(context, device, &device->queues.at[device->queue], true);
    return;
  }
  seal(context, gpu, sent);
  if (gp_failed(context)) return;
  sent->delivery = delivery;
  delivery->staging = sent;
}

void gp_cuda_receive(gp_context *context, gp_device *device, gp_delivery *delivery, bool waits) {
  if (delivery->staging) unpack(context, (gp_gpu *)device, delivery->staging, waits);
}

void gp_cuda_abandon(gp_delivery *delivery) {
  if (delivery->staging) ((staging *)delivery->staging)->delivery = NULL;
  delivery->staging = NULL;
}

static void download_in_pieces(gp_context *context, gp_gpu *gpu, char *to, const char *from,
                               int64_t bytes) {
  gp_delivery pieces[PIECES_IN_FLIGHT] = {0};
  const int64_t count = gp_divide_up(bytes, PIECE);
  for (int64_t k = 0; k < count + PIECES_IN_FLIGHT && !gp_failed(context); k++) {
    gp_delivery *piece = &pieces[k % PIECES_IN_FLIGHT];
    gp_cuda_receive(context, &gpu->device, piece, true);
    if (k >= count || gp_failed(context)) continue;
    *piece = (gp_delivery){.to = to + k * PIECE, .bytes = gp_min(PIECE, bytes - k * PIECE)};
    gp_cuda_send(context, &gpu->device, piece, from + k * PIECE);
  }
  for (int k = 0; k < PIECES_IN_FLIGHT; k++) gp_cuda_abandon(&pieces[k]);
}

void gp_cuda_transfer(gp_context *context, gp_device *device, gp_direction direction, void *to,
                      const void *from, int64_t bytes) {
  gp_gpu *gpu = (gp_gpu *)device;
  if (direction == GP_WITHIN)
    GP_GPU_CALL(
        context, gpu, "a copy",
        MemcpyDtoDAsync(gp_cu_pointer(to), gp_cu_pointer(from), (size_t)bytes, gp_gpu_stream(gpu)));
  else if (direction == GP_DOWNLOAD && bytes < PIECE / 4)
    download_to(context, gpu, to, from, bytes);
  else if (direction == GP_DOWNLOAD)
    download_in_pieces(context, gpu, to, from, bytes);
  else
    for (int64_t first = 0; first < bytes && !gp_failed(context); first += PIECE)
      upload_piece(context, gpu, (char *)to + first, (const char *)from + first,
                   gp_min(PIECE, bytes - first));
}

// One whose delivery cannot be made stays, for whoever waits on it to hear why.
void gp_cuda_free_stagings(gp_device *device) {
  gp_gpu *gpu = (gp_gpu *)device;
  for (staging **link = &gpu->stagings; *link;) {
    staging *spare = *link;
    if (is_held(spare) || (!unpack(NULL, gpu, spare, true) && spare->delivery)) {
      link = &spare->next;
      continue;
    }
    *link = spare->next;
    if (spare->event) GP_GPU_CALL(NULL, gpu, "", EventDestroy(spare->event));
    GP_GPU_CALL(NULL, gpu, "", MemFreeHost(spare->data));
    free(spare);
  }
}
