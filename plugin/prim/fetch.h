// Reading a view without waiting for it.
#pragma once

#include "prim/call.h"
#include "runtime/device.h"

typedef struct gp_fetch {
  gp_object object;
  gp_device *device;
  const gp_type *type, *count_type; // the latter NULL if the view has no count
  gp_node *out;                     // or NULL
  int64_t bound;
  uint64_t counted;
  gp_delivery items, count;
} gp_fetch;

// Into `out`, if there is one. If not, `items` has room for the view's bound, and lasts as long as
// the fetch. NULL if the call fails.
gp_fetch *gp_start_fetch(gp_context *context, gp_node *view, gp_node *out, void *items);
// Gives whether the items have come. Like any wait or poll, it raises async errors.
bool gp_receive_fetch(gp_context *context, gp_fetch *fetch, bool waits);
// Of one that has come.
int64_t gp_fetched_length(gp_context *context, const gp_fetch *fetch);
