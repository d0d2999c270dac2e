// Checking and queueing a launch of a user's kernel.
#pragma once

#include "module/module.h"

// As the script gave it. What it left out is 0, and `items` is then negative.
typedef struct gp_launch_shape {
  int64_t blocks[3], threads[3], items, shared_bytes;
} gp_launch_shape;

typedef struct gp_argument {
  gp_passing passing;
  const gp_node *node; // a buffer, or a Value
} gp_argument;

// There is an argument for each of the kernel's parameters, of the right type.
void gp_launch_kernel(gp_context *context, gp_instance *instance, const gp_user_kernel *kernel,
                      gp_launch_shape shape, const gp_argument *arguments);
