#include "foreign/dlpack.h"

#include "foreign/share.h"
#include "prim/call.h"

#include <stdio.h>
#include <stdlib.h>

static int type_code(const gp_type *type) {
  static const int codes[] = {[GP_SIGNED] = GP_DL_INT,
                              [GP_UNSIGNED] = GP_DL_UINT,
                              [GP_FLOAT] = GP_DL_FLOAT,
                              [GP_BOOL] = GP_DL_BOOL};
  return type == &gp_bf16 ? GP_DL_BFLOAT : codes[type->kind];
}

static const gp_type *type_of(const gp_tensor *tensor) {
  for (int k = 0; k < GP_COUNT_OF(gp_number_types); k++) {
    const gp_type *type = gp_number_types[k];
    if (tensor->type_code == type_code(type) && tensor->bits == 8 * type->size &&
        tensor->lanes == 1)
      return type;
  }
  return NULL;
}

// The stride of a dimension of one item means nothing, and nor does any in an empty tensor.
static int64_t count_items(gp_context *context, const gp_tensor *tensor) {
  for (int k = 0; k < tensor->dimensions; k++)
    if (tensor->shape[k] == 0) return 0;
  int64_t length = 1;
  for (int k = tensor->dimensions - 1; k >= 0 && !gp_failed(context); k--) {
    const int64_t extent = tensor->shape[k];
    if (extent < 0 || extent > GP_MAX_LENGTH / length)
      gp_fail(context, GP_ARGUMENT, "dimension %d is %lld; the limit on length is 2^48 items", k,
              (long long)extent);
    else if (extent > 1 && tensor->strides && tensor->strides[k] != length)
      gp_fail(context, GP_ARGUMENT,
              "dimension %d has stride %lld, not %lld; make the tensor contiguous, in C's order", k,
              (long long)tensor->strides[k], (long long)length);
    else
      length *= extent;
  }
  return length;
}

void gp_tensor_read(gp_context *context, const gp_tensor *tensor, gp_foreign *items,
                    char device[24]) {
  if (tensor->major != 1) { // nothing past the deleter may then be read
    gp_fail(context, GP_ARGUMENT,
            "the tensor has version %u.%u; it must be a DLManagedTensorVersioned of version 1",
            tensor->major, tensor->minor);
    return;
  }
  const bool on_cpu = tensor->device_type == GP_DL_CPU || tensor->device_type == GP_DL_CUDA_HOST;
  if (!on_cpu && tensor->device_type != GP_DL_CUDA && tensor->device_type != GP_DL_CUDA_MANAGED)
    gp_fail(context, GP_ARGUMENT, "the tensor's device type is %d; it must be on the CPU or CUDA",
            tensor->device_type);
  if (!type_of(tensor))
    gp_fail(context, GP_ARGUMENT,
            "there is no type of code %d, %d bits and %d lanes; convert the tensor first",
            tensor->type_code, tensor->bits, tensor->lanes);
  if (tensor->dimensions < 0 || (tensor->dimensions && !tensor->shape))
    gp_fail(context, GP_ARGUMENT, "the tensor has %d dimensions but no shape", tensor->dimensions);
  if (gp_failed(context)) return;
  snprintf(device, 24, on_cpu ? "cpu" : "cuda:%d", tensor->device_id);
  *items = (gp_foreign){.data = tensor->data ? (char *)tensor->data + tensor->byte_offset : NULL,
                        .type = type_of(tensor),
                        .length = count_items(context, tensor),
                        .read_only = tensor->flags & GP_DL_READ_ONLY,
                        .is_given = true};
}

void gp_tensor_delete(void *tensor) {
  gp_tensor *self = tensor;
  if (self->deleter) self->deleter(self);
}

typedef struct exported {
  gp_tensor tensor;
  int64_t length, stride;
} exported;

static void delete_exported(gp_tensor *tensor) {
  gp_share_drop(tensor->manager);
  free(tensor);
}

// A program that has asked for no GPU does not start the driver for this.
static void set_place(const gp_context *context, const gp_memory *memory, gp_tensor *tensor) {
  const gp_location location =
      context->gpus_probed ? gp_locate(tensor->data) : (gp_location){.kind = GP_IN_HOST};
  if (location.kind == GP_IN_PINNED) {
    tensor->device_type = GP_DL_CUDA_HOST;
    tensor->data = location.host_address;
  } else if (location.kind == GP_IN_MANAGED) {
    tensor->device_type = GP_DL_CUDA_MANAGED;
  } else if (gp_is_cuda(&memory->device->target)) {
    tensor->device_type = GP_DL_CUDA;
    tensor->device_id = gp_gpu_ordinal(memory->device);
  } else {
    tensor->device_type = GP_DL_CPU;
  }
}

gp_tensor *gp_tensor_new(gp_context *context, gp_node *view) {
  gp_device *device = context->call->device;
  if (!gp_is_number(view->type))
    gp_fail(context, GP_ARGUMENT, "DLPack has no structs, such as %s; export a field at a time",
            view->type->name);
  view = gp_settle(context, view);
  if (gp_failed(context)) return NULL;
  const bool is_copied = !gp_is_buffer(view) || !gp_can_share(view->memory);
  if (is_copied) view = gp_evaluate(context, view);
  gp_check_launched(context, view->memory);
  void *data = gp_expose(context, view);
  gp_wait(context, device, 0);

  gp_share *share = gp_share_of(context, view->memory);
  exported *made = share ? malloc(sizeof *made) : NULL;
  if (!made) {
    gp_fail_host_memory(context);
    gp_share_drop(share);
    return NULL;
  }
  *made = (exported){.length = view->length, .stride = 1};
  made->tensor = (gp_tensor){
      .major = 1,
      .manager = share,
      .deleter = delete_exported,
      .flags = (view->memory->read_only ? GP_DL_READ_ONLY : 0) | (is_copied ? GP_DL_IS_COPIED : 0),
      .data = data,
      .dimensions = 1,
      .type_code = (uint8_t)type_code(view->type),
      .bits = (uint8_t)(8 * view->type->size),
      .lanes = 1,
      .shape = &made->length,
      .strides = &made->stride,
  };
  set_place(context, view->memory, &made->tensor);
  return &made->tensor;
}
