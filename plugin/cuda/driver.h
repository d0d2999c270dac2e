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
typedef struct CUlinkState_st *cu_linker;
typedef struct CUfunc_st *cu_function;
typedef struct CUstream_st *cu_stream;
typedef struct CUevent_st *cu_event;
typedef struct CUgraph_st *cu_graph;
typedef struct CUgraphNode_st *cu_graph_node;
typedef struct CUgraphExec_st *cu_graph_exec;
typedef struct CUgraphicsResource_st *cu_resource;
typedef uint64_t cu_condition;

// CUlaunchAttribute, for one that takes a number.
typedef struct cu_launch_attribute {
  int name, padding, value;
  long long unused[7];
} cu_launch_attribute;

// CUlaunchConfig
typedef struct cu_launch {
  unsigned blocks[3], threads[3], shared_bytes;
  cu_stream stream;
  cu_launch_attribute *attributes;
  unsigned attribute_count;
} cu_launch;

// CUDA_KERNEL_NODE_PARAMS
typedef struct cu_kernel_node {
  cu_function function;
  unsigned blocks[3], threads[3], shared_bytes;
  void **arguments, **extra;
  void *unused[2];
} cu_kernel_node;

typedef struct cu_copy_end {
  size_t origin[4];
  int memory_type;
  const void *host;
  cu_pointer device;
  void *unused[2];
  size_t pitch, height;
} cu_copy_end;

// CUDA_MEMCPY3D. A plain run of bytes has a height and a depth of 1.
typedef struct cu_copy_node {
  cu_copy_end from, to;
  size_t bytes, height, depth;
} cu_copy_node;

// CUDA_MEMSET_NODE_PARAMS
typedef struct cu_memset_node {
  cu_pointer to;
  size_t pitch;
  unsigned value, item_bytes;
  size_t items, height;
} cu_memset_node;

// CUgraphNodeParams, as a conditional node fills it in. All else must be zero.
typedef struct cu_conditional_node {
  int type, reserved[3];
  cu_condition condition;
  int conditional_type;
  unsigned body_count;
  cu_graph *bodies; // set by the driver, and owned by the node
  cu_context context;
  long long unused[26];
} cu_conditional_node;

// X(name, value): CU_name here is CUDA_name or CU_name in cuda.h.
#define GP_DRIVER_CONSTANTS(X)                                                                     \
  X(SUCCESS, 0)                                                                                    \
  X(ERROR_INVALID_VALUE, 1)                                                                        \
  X(ERROR_OUT_OF_MEMORY, 2)                                                                        \
  X(ERROR_NO_DEVICE, 100)                                                                          \
  X(ERROR_NOT_READY, 600)                                                                          \
  X(ERROR_ECC_UNCORRECTABLE, 214)                                                                  \
  X(ERROR_CONTAINED, 226)                                                                          \
  X(ERROR_ILLEGAL_ADDRESS, 700)                                                                    \
  X(ERROR_LAUNCH_TIMEOUT, 702)                                                                     \
  X(ERROR_ASSERT, 710)                                                                             \
  X(ERROR_HARDWARE_STACK_ERROR, 714)                                                               \
  X(ERROR_ILLEGAL_INSTRUCTION, 715)                                                                \
  X(ERROR_MISALIGNED_ADDRESS, 716)                                                                 \
  X(ERROR_INVALID_ADDRESS_SPACE, 717)                                                              \
  X(ERROR_INVALID_PC, 718)                                                                         \
  X(ERROR_LAUNCH_FAILED, 719)                                                                      \
  X(ERROR_TENSOR_MEMORY_LEAK, 721)                                                                 \
  X(ERROR_MPS_CLIENT_TERMINATED, 810)                                                              \
  X(ERROR_EXTERNAL_DEVICE, 911)                                                                    \
  X(JIT_INPUT_PTX, 1)                                                                              \
  X(JIT_OPTIMIZATION_LEVEL, 7)                                                                     \
  X(EVENT_DISABLE_TIMING, 2)                                                                       \
  X(GRAPH_NODE_TYPE_CONDITIONAL, 13)                                                               \
  X(GRAPH_COND_TYPE_WHILE, 1)                                                                      \
  X(GRAPH_COND_ASSIGN_DEFAULT, 1)                                                                  \
  X(MEMORYTYPE_HOST, 1)                                                                            \
  X(MEMORYTYPE_DEVICE, 2)                                                                          \
  X(POINTER_ATTRIBUTE_CONTEXT, 1)                                                                  \
  X(POINTER_ATTRIBUTE_MEMORY_TYPE, 2)                                                              \
  X(POINTER_ATTRIBUTE_HOST_POINTER, 4)                                                             \
  X(POINTER_ATTRIBUTE_IS_MANAGED, 8)                                                               \
  X(POINTER_ATTRIBUTE_DEVICE_ORDINAL, 9)                                                           \
  X(POINTER_ATTRIBUTE_RANGE_START_ADDR, 11)                                                        \
  X(POINTER_ATTRIBUTE_RANGE_SIZE, 12)                                                              \
  X(STREAM_NON_BLOCKING, 1)                                                                        \
  X(MEMHOSTALLOC_DEVICEMAP, 2)                                                                     \
  X(DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, 16)                                                     \
  X(DEVICE_ATTRIBUTE_PCI_BUS_ID, 33)                                                               \
  X(DEVICE_ATTRIBUTE_PCI_DEVICE_ID, 34)                                                            \
  X(DEVICE_ATTRIBUTE_PCI_DOMAIN_ID, 50)                                                            \
  X(DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, 75)                                                 \
  X(DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, 76)                                                 \
  X(DEVICE_ATTRIBUTE_PAGEABLE_MEMORY_ACCESS, 88)                                                   \
  X(DEVICE_ATTRIBUTE_CONCURRENT_MANAGED_ACCESS, 89)                                                \
  X(DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN, 97)                                        \
  X(FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK, 0)                                                       \
  X(FUNC_ATTRIBUTE_SHARED_SIZE_BYTES, 1)                                                           \
  X(FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES, 3)                                                            \
  X(FUNC_ATTRIBUTE_NUM_REGS, 4)                                                                    \
  X(LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION, 6)                                         \
  X(FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, 8)

#define GP_DECLARE(name, value) GP_CU_##name = (value),
enum { GP_DRIVER_CONSTANTS(GP_DECLARE) };
#undef GP_DECLARE

// The CUDA versions whose signatures the two lists have; cuGetProcAddress is asked for exactly
// them.
enum { GP_DRIVER_ABI = 12000, GP_DRIVER_LOOP_ABI = 12040 };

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
  X(CtxGetCurrent, (cu_context * context))                                                         \
  X(StreamCreate, (cu_stream * stream, unsigned flags))                                            \
  X(StreamDestroy, (cu_stream stream))                                                             \
  X(StreamSynchronize, (cu_stream stream))                                                         \
  X(StreamQuery, (cu_stream stream))                                                               \
  X(StreamGetCtx, (cu_stream stream, cu_context * context))                                        \
  X(StreamWaitEvent, (cu_stream stream, cu_event event, unsigned flags))                           \
  X(GraphCreate, (cu_graph * graph, unsigned flags))                                               \
  X(GraphAddKernelNode, (cu_graph_node * node, cu_graph graph, const cu_graph_node *after,         \
                         size_t after_count, const cu_kernel_node *launch))                        \
  X(GraphAddMemcpyNode, (cu_graph_node * node, cu_graph graph, const cu_graph_node *after,         \
                         size_t after_count, const cu_copy_node *copy, cu_context context))        \
  X(GraphAddMemsetNode, (cu_graph_node * node, cu_graph graph, const cu_graph_node *after,         \
                         size_t after_count, const cu_memset_node *fill, cu_context context))      \
  X(GraphDestroy, (cu_graph graph))                                                                \
  X(GraphInstantiateWithFlags,                                                                     \
    (cu_graph_exec * executable, cu_graph graph, unsigned long long flags))                        \
  X(GraphLaunch, (cu_graph_exec executable, cu_stream stream))                                     \
  X(GraphExecDestroy, (cu_graph_exec executable))                                                  \
  X(EventCreate, (cu_event * event, unsigned flags))                                               \
  X(EventDestroy, (cu_event event))                                                                \
  X(EventRecord, (cu_event event, cu_stream stream))                                               \
  X(EventQuery, (cu_event event))                                                                  \
  X(EventSynchronize, (cu_event event))                                                            \
  X(EventElapsedTime, (float *milliseconds, cu_event start, cu_event end))                         \
  X(MemAlloc, (cu_pointer * pointer, size_t bytes))                                                \
  X(MemFree, (cu_pointer pointer))                                                                 \
  X(MemHostAlloc, (void **pointer, size_t bytes, unsigned flags))                                  \
  X(MemHostGetDevicePointer, (cu_pointer * pointer, void *host, unsigned flags))                   \
  X(MemFreeHost, (void *pointer))                                                                  \
  X(PointerGetAttributes, (unsigned count, int *attributes, void **values, cu_pointer pointer))    \
  X(MemcpyHtoDAsync, (cu_pointer to, const void *from, size_t bytes, cu_stream stream))            \
  X(MemcpyDtoHAsync, (void *to, cu_pointer from, size_t bytes, cu_stream stream))                  \
  X(MemcpyDtoDAsync, (cu_pointer to, cu_pointer from, size_t bytes, cu_stream stream))             \
  X(MemsetD8Async, (cu_pointer to, unsigned char value, size_t bytes, cu_stream stream))           \
  X(LinkCreate, (unsigned count, int *options, void **values, cu_linker *linker))                  \
  X(LinkAddData, (cu_linker linker, int kind, void *data, size_t bytes, const char *name,          \
                  unsigned count, int *options, void **values))                                    \
  X(LinkComplete, (cu_linker linker, void **cubin, size_t *bytes))                                 \
  X(LinkDestroy, (cu_linker linker))                                                               \
  X(ModuleLoadData, (cu_module * module, const void *image))                                       \
  X(ModuleUnload, (cu_module module))                                                              \
  X(ModuleGetFunction, (cu_function * function, cu_module module, const char *name))               \
  X(ModuleGetGlobal, (cu_pointer * pointer, size_t * bytes, cu_module module, const char *name))   \
  X(FuncGetAttribute, (int *value, int attribute, cu_function function))                           \
  X(FuncSetAttribute, (cu_function function, int attribute, int value))                            \
  X(OccupancyMaxActiveBlocksPerMultiprocessor,                                                     \
    (int *blocks, cu_function function, int threads, size_t shared_bytes))                         \
  X(LaunchKernelEx, (const cu_launch *launch, cu_function function, void **arguments, void **extra))

// What a loop inside a graph needs. An older driver lacks these: see `has_loops`.
#define GP_DRIVER_LOOP_FUNCTIONS(X)                                                                \
  X(GraphConditionalHandleCreate, (cu_condition * condition, cu_graph graph, cu_context context,   \
                                   unsigned initial, unsigned flags))                              \
  X(GraphAddNode, (cu_graph_node * node, cu_graph graph, const cu_graph_node *after,               \
                   const void *edges, size_t after_count, cu_conditional_node *parameters))

// What sharing with OpenGL needs. A driver without graphics may lack these: see `has_opengl`.
#define GP_DRIVER_OPENGL_FUNCTIONS(X)                                                              \
  X(GraphicsGLRegisterBuffer, (cu_resource * resource, unsigned name, unsigned flags))             \
  X(GraphicsUnregisterResource, (cu_resource resource))                                            \
  X(GraphicsMapResources, (unsigned count, cu_resource *list, cu_stream stream))                   \
  X(GraphicsUnmapResources, (unsigned count, cu_resource *list, cu_stream stream))                 \
  X(GraphicsResourceGetMappedPointer, (cu_pointer * pointer, size_t * bytes, cu_resource resource))

typedef struct gp_driver {
#define GP_DECLARE(name, parameters)                                                               \
  cu_result(*name) parameters; // NOLINT(bugprone-macro-parentheses)
  GP_DRIVER_FUNCTIONS(GP_DECLARE)
  GP_DRIVER_LOOP_FUNCTIONS(GP_DECLARE)
  GP_DRIVER_OPENGL_FUNCTIONS(GP_DECLARE)
#undef GP_DECLARE
  bool has_loops, has_opengl;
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
