// What we use of DLPack 1's dlpack.h.
#pragma once

#include <stdint.h>

enum { GP_DL_CPU = 1, GP_DL_CUDA = 2, GP_DL_CUDA_HOST = 3, GP_DL_CUDA_MANAGED = 13 };
enum { GP_DL_INT = 0, GP_DL_UINT = 1, GP_DL_FLOAT = 2, GP_DL_BFLOAT = 4, GP_DL_BOOL = 6 };
enum { GP_DL_READ_ONLY = 1, GP_DL_IS_COPIED = 2 };

// Its nested structs are laid out flat.
typedef struct DLManagedTensorVersioned gp_tensor;
struct DLManagedTensorVersioned {
  uint32_t major, minor;
  void *manager;
  void (*deleter)(gp_tensor *self);
  uint64_t flags;

  void *data;
  int32_t device_type, device_id, dimensions;
  uint8_t type_code, bits;
  uint16_t lanes;
  int64_t *shape, *strides;
  uint64_t byte_offset;
};
