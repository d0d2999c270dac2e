// Compiles only if our declarations of the driver and NVRTC agree with the toolkit's headers.
extern "C" {
#include "cuda/driver.h"
#include "cuda/nvrtc.h"
}
#include "driver/driver.hpp"

#include <stddef.h>
#include <stdlib.h>
#include <type_traits>

// In cuda.h a constant starts with either CU_ or CUDA_. The other name finds one of these zeros,
// which the toolkit's own names hide.
#define DECLARE_ZEROS(name, value) [[maybe_unused]] constexpr int CU_##name = 0, CUDA_##name = 0;
GP_DRIVER_CONSTANTS(DECLARE_ZEROS)

namespace toolkit {
#include <cuda.h>
#include <cudaTypedefs.h>
#include <nvrtc.h>

// We declare the toolkit's enumerations as int.
template <class T, bool = std::is_enum_v<T>> struct Plain { using type = T; };

template <class T> struct Plain<T, true> {
  static_assert(sizeof(T) == sizeof(int));
  using type = int;
};

template <class T> struct Plain<T *, false> {
  using type = std::conditional_t<std::is_enum_v<T>, int, T> *;
};

template <class Result, class... Parameters> struct Plain<Result(Parameters...), false> {
  using type = typename Plain<Result>::type (*)(typename Plain<Parameters>::type...);
};

template <> struct Plain<const CUgraphEdgeData *> { using type = const void *; };

// Our structs stand for the toolkit's, with each field that we use in the same place.
#define SAME_STRUCT(ours, theirs)                                                                  \
  static_assert(sizeof(ours) == sizeof(theirs));                                                   \
  template <> struct Plain<std::add_pointer_t<theirs>> { using type = std::add_pointer_t<ours>; }; \
  template <> struct Plain<const theirs *> { using type = const ours *; };
#define SAME_PLACE(ours, theirs) static_assert(offsetof(Ours, ours) == offsetof(Theirs, theirs));

SAME_STRUCT(cu_launch, CUlaunchConfig)
namespace launch {
using Ours = cu_launch;
using Theirs = CUlaunchConfig;
SAME_PLACE(threads, blockDimX)
SAME_PLACE(shared_bytes, sharedMemBytes)
SAME_PLACE(stream, hStream)
SAME_PLACE(attributes, attrs)
SAME_PLACE(attribute_count, numAttrs)
static_assert(sizeof(cu_launch_attribute) == sizeof(CUlaunchAttribute));
static_assert(offsetof(cu_launch_attribute, value) == offsetof(CUlaunchAttribute, value));
} // namespace launch

SAME_STRUCT(cu_kernel_node, CUDA_KERNEL_NODE_PARAMS)
namespace kernel {
using Ours = cu_kernel_node;
using Theirs = CUDA_KERNEL_NODE_PARAMS;
SAME_PLACE(function, func)
SAME_PLACE(blocks, gridDimX)
SAME_PLACE(threads, blockDimX)
SAME_PLACE(shared_bytes, sharedMemBytes)
SAME_PLACE(arguments, kernelParams)
SAME_PLACE(extra, extra)
} // namespace kernel

SAME_STRUCT(cu_copy_node, CUDA_MEMCPY3D)
namespace copy {
using Ours = cu_copy_node;
using Theirs = CUDA_MEMCPY3D;
SAME_PLACE(from.memory_type, srcMemoryType)
SAME_PLACE(from.host, srcHost)
SAME_PLACE(from.device, srcDevice)
SAME_PLACE(from.pitch, srcPitch)
SAME_PLACE(from.height, srcHeight)
SAME_PLACE(to, dstXInBytes)
SAME_PLACE(to.device, dstDevice)
SAME_PLACE(bytes, WidthInBytes)
SAME_PLACE(height, Height)
SAME_PLACE(depth, Depth)
} // namespace copy

SAME_STRUCT(cu_memset_node, CUDA_MEMSET_NODE_PARAMS)
namespace fill {
using Ours = cu_memset_node;
using Theirs = CUDA_MEMSET_NODE_PARAMS;
SAME_PLACE(to, dst)
SAME_PLACE(pitch, pitch)
SAME_PLACE(value, value)
SAME_PLACE(item_bytes, elementSize)
SAME_PLACE(items, width)
SAME_PLACE(height, height)
} // namespace fill

SAME_STRUCT(cu_conditional_node, CUgraphNodeParams)
namespace conditional {
using Ours = cu_conditional_node;
using Theirs = CUgraphNodeParams;
SAME_PLACE(type, type)
SAME_PLACE(condition, conditional.handle)
SAME_PLACE(conditional_type, conditional.type)
SAME_PLACE(body_count, conditional.size)
SAME_PLACE(bodies, conditional.phGraph_out)
SAME_PLACE(context, conditional.ctx)
} // namespace conditional

#define SAME_TYPE(ours, theirs)                                                                    \
  static_assert(std::is_same_v<decltype(ours), Plain<theirs>::type>, #theirs);
#define CHECK_DRIVER(name, parameters) SAME_TYPE(gp_driver::name, decltype(cu##name))
#define CHECK_NVRTC(name, parameters) SAME_TYPE(gp_nvrtc::name, decltype(nvrtc##name))
GP_DRIVER_FUNCTIONS(CHECK_DRIVER)
GP_NVRTC_FUNCTIONS(CHECK_NVRTC)

// It is declared in cudaGL.h, which needs OpenGL's own headers.
CUresult cuGraphicsGLRegisterBuffer(CUgraphicsResource *, unsigned, unsigned);
GP_DRIVER_OPENGL_FUNCTIONS(CHECK_DRIVER)

// None of these changed between 12.3 and the version that we ask for.
#define CHECK_LOOP(name, parameters)                                                               \
  SAME_TYPE(gp_driver::name, std::remove_pointer_t<PFN_cu##name##_v12030>)
GP_DRIVER_LOOP_FUNCTIONS(CHECK_LOOP)

#define CHECK_RESULT(name, value) static_assert(CUDA_##name == (value), #name);
SIM_RESULTS(CHECK_RESULT)

#define CHECK_CONSTANT(name, value) static_assert(CU_##name + CUDA_##name == (value), #name);
GP_DRIVER_CONSTANTS(CHECK_CONSTANT)

static_assert(GP_NVRTC_SUCCESS == int(NVRTC_SUCCESS));
static_assert(GP_NVRTC_ERROR_OUT_OF_MEMORY == int(NVRTC_ERROR_OUT_OF_MEMORY));

} // namespace toolkit
