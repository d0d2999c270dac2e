// DLPack 1's tensors, to and from buffers.
#pragma once

#include "foreign/tensor.h"
#include "foreign/wrap.h"

// Fills in all but the location, and writes the name of the device. Fails unless it can be a
// buffer.
void gp_tensor_read(gp_context *context, const gp_tensor *tensor, gp_foreign *items,
                    char device[24]);
// As an owner's `release`.
void gp_tensor_delete(void *tensor);
// Waits. Shares the view's memory if it has any that can outlive the Lua state, and else copies.
// NULL once the call has failed.
gp_tensor *gp_tensor_new(gp_context *context, gp_node *view);
