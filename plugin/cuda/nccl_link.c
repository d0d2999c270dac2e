#include "cuda/nccl_link.h"

#include "cuda/gpu.h"

static void check(gp_context *context, int result) {
  if (result != GP_NCCL_SUCCESS)
    gp_fail(context, GP_DEVICE,
            "NCCL failed: %s. NCCL_DEBUG=WARN makes it say more, and GPUPRIM_LIBNCCL=none does "
            "without it",
            gp_nccl_open()->GetErrorString(result));
}

int64_t gp_nccl_address(gp_context *context, gp_device *device) {
  gp_gpu *gpu = (gp_gpu *)device;
  // NCCL works in the primary context, where the streams of an engine's own are no use.
  if (!gp_is_cuda(&device->target) || gpu->borrows_context || !gp_nccl_open()) return -1;
  static const int parts[] = {GP_CU_DEVICE_ATTRIBUTE_PCI_DOMAIN_ID,
                              GP_CU_DEVICE_ATTRIBUTE_PCI_BUS_ID,
                              GP_CU_DEVICE_ATTRIBUTE_PCI_DEVICE_ID};
  int64_t address = 0;
  for (int k = 0; k < GP_COUNT_OF(parts); k++) {
    int part = 0;
    GP_GPU_CALL(context, gpu, "finding the GPU's bus",
                DeviceGetAttribute(&part, parts[k], gpu->handle));
    address = address << 8 | (uint32_t)part;
  }
  return address;
}

gp_nccl_id gp_nccl_new_id(gp_context *context, gp_device *device) {
  gp_nccl_id id = {0};
  if (!gp_gpu_enter(context, (gp_gpu *)device)) return id;
  check(context, gp_nccl_open()->GetUniqueId(&id));
  gp_gpu_leave(context, (gp_gpu *)device);
  return id;
}

gp_nccl_link *gp_nccl_connect(gp_context *context, gp_device *device, gp_nccl_id id, int rank,
                              int size) {
  gp_nccl_link *link = gp_object_new(context, sizeof *link, NULL);
  if (!link || !gp_gpu_enter(context, (gp_gpu *)device)) return NULL;
  link->device = device;
  link->size = size;
  check(context, gp_nccl_open()->CommInitRank(&link->handle, size, id, rank));
  gp_gpu_leave(context, (gp_gpu *)device);
  return link;
}

void gp_nccl_exchange(gp_context *context, const gp_nccl_link *link, const char *from, char *to,
                      const gp_route *routes) {
  gp_gpu *gpu = (gp_gpu *)link->device;
  if (!gp_gpu_enter(context, gpu)) return;
  gp_note_work(link->device);
  check(context, gp_nccl_open()->GroupStart());
  for (int peer = 0; peer < link->size; peer++) {
    const gp_route route = routes[peer];
    if (route.sent)
      check(context, gp_nccl_open()->Send(from + route.sent_at, (size_t)route.sent, GP_NCCL_BYTE,
                                          peer, link->handle, gp_gpu_stream(gpu)));
    if (route.received)
      check(context, gp_nccl_open()->Recv(to + route.received_at, (size_t)route.received,
                                          GP_NCCL_BYTE, peer, link->handle, gp_gpu_stream(gpu)));
  }
  check(context, gp_nccl_open()->GroupEnd());
  gp_gpu_leave(context, gpu);
}
