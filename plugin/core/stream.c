#include "core/stream.h"

#include "core/graph.h"

#include <string.h>

// No GPU has more queues than this. The lanes above are for engines' streams.
enum { OWN_LANES = 32 };

static void destroy_stream(gp_context *context, gp_object *object) {
  (void)context;
  const gp_stream *stream = (gp_stream *)object;
  stream->device->lanes.at[stream->lane].streams--;
}

static gp_stream *stream_on(gp_context *context, gp_device *device, int lane) {
  gp_stream *stream = gp_object_new(context, sizeof *stream, destroy_stream);
  if (!stream) return NULL;
  stream->device = device;
  stream->lane = lane;
  device->lanes.at[lane].streams++;
  return stream;
}

static int least_used_lane(const gp_device *device, int first, int end) {
  int least = first;
  for (int lane = first; lane < end; lane++)
    if (device->lanes.at[lane].streams < device->lanes.at[least].streams) least = lane;
  return least;
}

gp_stream *gp_stream_new(gp_context *context, gp_device *device) {
  if (!gp_device_ready(context, device)) return NULL;
  if (!device->backend->open_lane) return stream_on(context, device, 0);
  const int lane = least_used_lane(device, 1, OWN_LANES);
  device->lanes.others |= (uint64_t)1 << lane;
  if (!device->lanes.at[lane].handle)
    device->backend->open_lane(context, device, &device->lanes.at[lane]);
  return stream_on(context, device, lane);
}

static int lane_for_handle(const gp_device *device, const void *handle) {
  const gp_lane *lanes = device->lanes.at;
  for (int lane = OWN_LANES; lane < GP_MAX_LANES; lane++)
    if (!lanes[lane].is_borrowed || lanes[lane].handle == handle) return lane;
  const int least = least_used_lane(device, OWN_LANES, GP_MAX_LANES);
  return lanes[least].streams ? 0 : least;
}

gp_stream *gp_stream_borrow(gp_context *context, gp_device *device, void *handle) {
  if (!device->backend->open_lane)
    gp_fail(context, GP_ARGUMENT, "%s has no streams of an engine's; leave out the handle",
            device->name);
  if (!gp_device_ready(context, device)) return NULL;
  device->backend->check_handle(context, device, handle);
  if (!lane_for_handle(device, handle)) context->collect(context, true);
  const int index = lane_for_handle(device, handle);
  if (!index)
    gp_fail(context, GP_ARGUMENT, "the limit is %d of an engine's streams at once; drop some",
            GP_MAX_LANES - OWN_LANES);
  gp_stream *stream = stream_on(context, device, index);
  if (!stream) return NULL;

  gp_lane *lane = &device->lanes.at[index];
  if (index == device->lane) return stream;

  // The lane's past may be that of another handle, or of one that has since been made anew.
  device->lanes.others |= (uint64_t)1 << index;
  lane->handle = handle;
  lane->is_borrowed = true;
  memset(lane->seen, 0, sizeof lane->seen);
  if (lane->time > lane->finished)
    device->backend->follow(context, device, lane, lane->marks[0].event);
  return gp_failed(context) ? NULL : stream;
}

// The mark spares whoever needs this work from waiting for what the lane is given later. An engine
// may destroy its stream as soon as it is left, so there it is the only way to wait at all.
static void leave_lane(gp_context *context, gp_device *device) {
  gp_lane *lane = &device->lanes.at[device->lane];
  if (lane->time <= lane->marks[0].time || lane->time <= lane->finished) return;
  gp_mark_lane(context, device, device->lane);
  if (!gp_failed(context) || !lane->is_borrowed) return;
  device->backend->finish(NULL, device, lane, true);
  lane->finished = lane->time;
}

gp_stream *gp_switch_stream(gp_context *context, gp_device *device, gp_stream *stream) {
  gp_stream *const before = device->stream;
  const int left = device->lane, entered = stream ? stream->lane : 0;
  device->stream = gp_retain(stream);
  if (entered == left) return before;
  leave_lane(context, device);
  device->lane = entered;
  if (context->recording) return before;
  gp_follow(context, device, device->timed_from);
  // A finalizer's work may come between another call's use of a buffer and that call's launch.
  if (context->call->outer)
    gp_follow(context, device, (gp_stamp){(uint64_t)1 << left, device->lanes.clock});
  return before;
}

bool gp_wait_for_stream(gp_context *context, const gp_stream *stream, bool waits) {
  gp_device *device = stream->device;
  if (!gp_may_wait(context) || !gp_device_ready(context, device)) return false;
  const gp_lane *lane = &device->lanes.at[stream->lane];
  const bool is_idle = (!lane->is_borrowed && lane->time <= lane->finished) ||
                       gp_finish_lane(context, device, stream->lane, waits);
  gp_catch_up(context, device);
  return is_idle;
}
