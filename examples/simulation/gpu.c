// The engine has a CUDA context, a stream and device memory of its own. Scripts' work joins its
// copies on that stream, so nothing else has to order them.
#include "store.h"

#include <cuda.h>
#include <stdio.h>
#include <stdlib.h>

static CUcontext context;
static CUstream stream;

static void check(CUresult result) {
  if (result == CUDA_SUCCESS) return;
  fprintf(stderr, "CUDA error %d\n", result);
  exit(1);
}

static void release(void *data) { check(cuMemFree((CUdeviceptr)data)); }

gpuprim_buffer store_open(struct lua_State *L, void *items, size_t bytes) {
  CUdevice device;
  CUdeviceptr data;
  check(cuInit(0));
  check(cuDeviceGet(&device, 0));
#if CUDA_VERSION >= 13000
  check(cuCtxCreate(&context, NULL, 0, device));
#else
  check(cuCtxCreate(&context, 0, device));
#endif
  check(cuStreamCreate(&stream, CU_STREAM_NON_BLOCKING));
  check(cuMemAlloc(&data, bytes));
  check(cuMemHostRegister(items, bytes, 0));
  must(L, gpuprim_use_context(L, "cuda:0", context));
  must(L, gpuprim_use_stream(L, "cuda:0", stream));
  return (gpuprim_buffer){
      .data = (void *)data, .device = "cuda:0", .release = release, .owner = (void *)data};
}

void store_send(const gpuprim_buffer *store, const void *items, size_t bytes) {
  check(cuMemcpyHtoDAsync((CUdeviceptr)store->data, items, bytes, stream));
}

void store_fetch(const gpuprim_buffer *store, void *items, size_t bytes) {
  check(cuMemcpyDtoHAsync(items, (CUdeviceptr)store->data, bytes, stream));
  check(cuStreamSynchronize(stream));
}

void store_close(void) {
  CUcontext current;
  check(cuCtxGetCurrent(&current));
  check(current == context ? cuStreamDestroy(stream) : CUDA_ERROR_INVALID_CONTEXT);
  check(cuCtxDestroy(context));
}
