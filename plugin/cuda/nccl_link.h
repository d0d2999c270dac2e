// Moving memory between the GPUs of several processes, by NCCL.
#pragma once

#include "base/route.h"
#include "cuda/nccl.h"
#include "runtime/device.h"

// One rank's end of an NCCL communicator, which lasts until the process ends. Both ncclCommDestroy
// and ncclCommAbort wait for other ranks, so in a finalizer they would hang the job.
typedef struct gp_nccl_link {
  gp_object object;
  gp_device *device;
  int size;
  struct ncclComm *handle;
} gp_nccl_link;

// The GPU's place on its machine's bus, by which NCCL tells GPUs apart; or -1 if NCCL cannot serve
// it. The others may be called only for a GPU that has one.
int64_t gp_nccl_address(gp_context *context, gp_device *device);
gp_nccl_id gp_nccl_new_id(gp_context *context, gp_device *device);
// Waits until all `size` ranks have called it with one id.
gp_nccl_link *gp_nccl_connect(gp_context *context, gp_device *device, gp_nccl_id id, int rank,
                              int size);
// Queues on the current stream. The caller keeps the memory until it has waited for that.
void gp_nccl_exchange(gp_context *context, const gp_nccl_link *link, const char *from, char *to,
                      const gp_route *routes);
