// DLPack 1's tensors, to and from buffers.
#pragma once

#include "foreign/wrap.h"

// The layout of dlpack.h's, with the nested structs laid out flat.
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

// Fills in all but the location, and writes the name of the device. Fails unless it can be a
// buffer.
void gp_tensor_read(gp_context *context, const gp_tensor *tensor, gp_foreign *items,
                    char device[24]);
// As a owner's `release`.
void gp_tensor_delete(void *tensor);
// Waits. Shares the view's memory if it has any that can outlive the Lua state, and else copies.
// NULL once the call has failed.
gp_tensor *gp_tensor_new(gp_context *context, gp_node *view);
