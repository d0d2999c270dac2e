// Work that is put off until its kernels have compiled, so that what comes after it can start to
// compile too. It has declared its uses of memory already, and only has yet to be queued.
//
// A call that may defer keeps such work, and all that follows, in its backlog. That is queued when
// the call ends, or first needs the device for anything else. If the call fails, it is dropped.
// A recording in the background keeps the work as a command instead, and nothing waits for it.
#pragma once

#include "runtime/device.h"

typedef struct gp_deferred gp_deferred;
struct gp_deferred {
  gp_object object;
  // Gives whether it can run. NULL if it always can.
  bool (*prepare)(gp_context *context, gp_deferred *work, bool waits);
  // Queues or records it.
  void (*run)(gp_context *context, gp_deferred *work);
  gp_deferred *next; // in a backlog, which has the latest first
};

bool gp_may_defer(const gp_context *context);
void gp_defer(gp_context *context, gp_device *device, gp_deferred *work);
// If the call has a backlog, adds a copy within the device, or with no `from` a clearing, and gives
// true.
bool gp_defer_bytes(gp_context *context, gp_device *device, void *to, const void *from,
                    int64_t bytes);
// Waits for all its kernels, and only then queues any of it.
void gp_clear_backlog(gp_context *context);
