// The CUDA driver, opened at run time. Nothing of the toolkit is needed to build against it.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef int cu_result;
typedef int cu_device;
typedef unsigned long long cu_pointer;
typedef struct CUctx_st *cu_context;
typedef struct CUmod_st *cu_module;
typedef struct CUfunc_st *cu_function;
typedef struct CUstream_st *cu_stream;
typedef struct CUevent_st *cu_event;

// X(name, value): CU_name here is CUDA_name or CU_name in cuda.h.
#define GP_DRIVER_CONSTANTS(X)                                                                     \
  X(SUCCESS, 0)                                                                                    \
  X(ERROR_OUT_OF_MEMORY, 2)                                                                        \
  X(ERROR_NO_DEVICE, 100)                                                                          \
  X(STREAM_NON_BLOCKING, 1)                                                                        \
  X(MEMHOSTALLOC_DEVICEMAP, 2)                                                                     \
  X(DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, 16)                                                     \
  X(DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, 75)                                                 \
  X(DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, 76)                                                 \
  X(FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, 8)

#define GP_DECLARE(name, value) GP_CU_##name = (value),
enum { GP_DRIVER_CONSTANTS(GP_DECLARE) };
#undef GP_DECLARE

// The CUDA version whose signatures these are; cuGetProcAddress is asked for exactly it.
enum { GP_DRIVER_ABI = 12000 };

// X(name, parameters): the entry point is "cu" name.
#define GP_DRIVER_FUNCTIONS(X)                                                                     \
  X(Init, (unsigned flags))                                                                        \
  X(DriverGetVersion, (int *version))                                                              \
  X(GetErrorName, (cu_result error, const char **name))                                            \
  X(GetErrorString, (cu_result error, const char **text))                                          \
  X(DeviceGetCount, (int *count))                                                                  \
  X(DeviceGet, (cu_device * device, int ordinal))                                                  \
  X(DeviceGetName, (char *name, int size, cu_device device))                                       \
  X(DeviceGetAttribute, (int *value, int attribute, cu_device device))                             \
  X(DeviceTotalMem, (size_t * bytes, cu_device device))                                            \
  X(DevicePrimaryCtxRetain, (cu_context * context, cu_device device))                              \
  X(DevicePrimaryCtxRelease, (cu_device device))                                                   \
  X(CtxPushCurrent, (cu_context context))                                                          \
  X(CtxPopCurrent, (cu_context * context))                                                         \
  X(StreamCreate, (cu_stream * stream, unsigned flags))                                            \
  X(StreamDestroy, (cu_stream stream))                                                             \
  X(StreamSynchronize, (cu_stream stream))                                                         \
  X(EventCreate, (cu_event * event, unsigned flags))                                               \
  X(EventDestroy, (cu_event event))                                                                \
  X(EventRecord, (cu_event event, cu_stream stream))                                               \
  X(EventElapsedTime, (float *milliseconds, cu_event start, cu_event end))                         \
  X(MemAlloc, (cu_pointer * pointer, size_t bytes))                                                \
  X(MemFree, (cu_pointer pointer))                                                                 \
  X(MemHostAlloc, (void **pointer, size_t bytes, unsigned flags))                                  \
  X(MemHostGetDevicePointer, (cu_pointer * pointer, void *host, unsigned flags))                   \
  X(MemFreeHost, (void *pointer))                                                                  \
  X(MemcpyHtoDAsync, (cu_pointer to, const void *from, size_t bytes, cu_stream stream))            \
  X(MemcpyDtoHAsync, (void *to, cu_pointer from, size_t bytes, cu_stream stream))                  \
  X(MemcpyDtoDAsync, (cu_pointer to, cu_pointer from, size_t bytes, cu_stream stream))             \
  X(MemsetD8Async, (cu_pointer to, unsigned char value, size_t bytes, cu_stream stream))           \
  X(ModuleLoadData, (cu_module * module, const void *image))                                       \
  X(ModuleUnload, (cu_module module))                                                              \
  X(ModuleGetFunction, (cu_function * function, cu_module module, const char *name))               \
  X(FuncSetAttribute, (cu_function function, int attribute, int value))                            \
  X(OccupancyMaxActiveBlocksPerMultiprocessor,                                                     \
    (int *blocks, cu_function function, int threads, size_t shared_bytes))                         \
  X(LaunchKernel, (cu_function function, unsigned blocks_x, unsigned blocks_y, unsigned blocks_z,  \
                   unsigned threads_x, unsigned threads_y, unsigned threads_z,                     \
                   unsigned shared_bytes, cu_stream stream, void **arguments, void **extra))

typedef struct gp_driver {
#define GP_DECLARE(name, parameters)                                                               \
  cu_result(*name) parameters; // NOLINT(bugprone-macro-parentheses)
  GP_DRIVER_FUNCTIONS(GP_DECLARE)
#undef GP_DECLARE
  int version; // 1000 * major + 10 * minor
  int device_count;
  char path[512];    // empty if no library was found
  char problem[768]; // empty if the driver is usable; else why not, and what to do
} gp_driver;

// Opens and starts the driver, once a process. Never NULL: look at `problem`.
const gp_driver *gp_driver_open(void);

const char *gp_driver_error_name(cu_result error);

// The driver's threads do not survive a fork, so the child must make no call into it.
bool gp_driver_forked(void);
