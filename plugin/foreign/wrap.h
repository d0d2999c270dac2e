// Buffers over other people's memory, and the addresses of our own.
#pragma once

#include "cuda/foreign.h"
#include "expr/node.h"
#include "runtime/external.h"

typedef struct gp_foreign {
  void *data;
  const gp_type *type;
  int64_t length;
  bool read_only;
  bool is_given; // so that it may be freed only once the collector has found the buffer
  gp_location location;
} gp_foreign;

// On the call's device. The owner is released even if this fails.
gp_node *gp_wrap(gp_context *context, const gp_foreign *items, gp_owner owner);
// Has the current stream follow all other work on a buffer. Fails if it is a view.
void *gp_expose(gp_context *context, const gp_node *buffer);
