// Streams as scripts and engines see them. Several of the module's own may share a queue.
#pragma once

#include "runtime/device.h"

typedef struct gp_stream {
  gp_object object;
  gp_device *device;
  int queue;
} gp_stream;

// Both are NULL once the call has failed.
gp_stream *gp_stream_new(gp_context *context, gp_device *device);
// An engine's stream. The handle is used only while the stream is current.
gp_stream *gp_stream_borrow(gp_context *context, gp_device *device, void *handle);

// Sends the device's work to `stream`, or with NULL to the first queue, until the next switch. It
// does so even if the call has failed. Gives the stream that was current; the caller releases it.
gp_stream *gp_switch_stream(gp_context *context, gp_device *device, gp_stream *stream);
// Like gp_wait, for a stream that need not be current. Gives whether it has nothing left to do.
bool gp_wait_for_stream(gp_context *context, const gp_stream *stream, bool waits);
