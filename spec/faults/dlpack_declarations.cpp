// Compiles only if our declarations agree with DLPack's own header.
#include <dlpack/dlpack.h>
#include <stddef.h>

namespace ours {
struct DLManagedTensorVersioned;
#include "foreign/tensor.h"
} // namespace ours

using Theirs = DLManagedTensorVersioned;
static_assert(DLPACK_MAJOR_VERSION == 1 && sizeof(ours::gp_tensor) == sizeof(Theirs));

#define SAME_FIELD(our, their)                                                                     \
  static_assert(offsetof(ours::gp_tensor, our) == offsetof(Theirs, their) &&                       \
                sizeof(ours::gp_tensor{}.our) == sizeof(Theirs{}.their));
SAME_FIELD(major, version.major)
SAME_FIELD(minor, version.minor)
SAME_FIELD(manager, manager_ctx)
SAME_FIELD(deleter, deleter)
SAME_FIELD(flags, flags)
SAME_FIELD(data, dl_tensor.data)
SAME_FIELD(device_type, dl_tensor.device.device_type)
SAME_FIELD(device_id, dl_tensor.device.device_id)
SAME_FIELD(dimensions, dl_tensor.ndim)
SAME_FIELD(type_code, dl_tensor.dtype.code)
SAME_FIELD(bits, dl_tensor.dtype.bits)
SAME_FIELD(lanes, dl_tensor.dtype.lanes)
SAME_FIELD(shape, dl_tensor.shape)
SAME_FIELD(strides, dl_tensor.strides)
SAME_FIELD(byte_offset, dl_tensor.byte_offset)

#define SAME_VALUE(our, their) static_assert(int(ours::GP_DL_##our) == int(their));
SAME_VALUE(CPU, kDLCPU)
SAME_VALUE(CUDA, kDLCUDA)
SAME_VALUE(CUDA_HOST, kDLCUDAHost)
SAME_VALUE(CUDA_MANAGED, kDLCUDAManaged)
SAME_VALUE(INT, kDLInt)
SAME_VALUE(UINT, kDLUInt)
SAME_VALUE(FLOAT, kDLFloat)
SAME_VALUE(BFLOAT, kDLBfloat)
SAME_VALUE(BOOL, kDLBool)
SAME_VALUE(READ_ONLY, DLPACK_FLAG_BITMASK_READ_ONLY)
SAME_VALUE(IS_COPIED, DLPACK_FLAG_BITMASK_IS_COPIED)
