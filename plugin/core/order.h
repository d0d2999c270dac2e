// The order of work on different streams, which follows from the memory that it reads and writes.
//
// Work goes to lanes, each of which is in order. A block of memory remembers when, and on which
// lanes, it was last written and read; a lane that would conflict with one of them waits for it.
// A recording has lanes and histories of its own, as its work has not run.
#pragma once

#include "core/context.h"

typedef struct gp_memory gp_memory;

enum { GP_MAX_LANES = 64, GP_MARKS = 8 };

// The work of some lanes, a bit each, up to a time on their common clock.
typedef struct gp_stamp {
  uint64_t lanes, time;
} gp_stamp;

typedef struct gp_history {
  gp_stamp written, read; // the last write, and the reads since
} gp_history;

// A point in a lane's work that others can wait for.
typedef struct gp_mark {
  uint64_t time;
  void *event; // the backend's
} gp_mark;

typedef struct gp_lane {
  uint64_t time;               // of its latest work
  uint64_t finished;           // how much of that is known to be done
  uint64_t seen[GP_MAX_LANES]; // how much of each other lane's work it has waited for
  gp_memory *workspace;
  int64_t workspace_uses;

  gp_mark marks[GP_MARKS]; // the latest first
  void *handle;            // the backend's
  int streams;             // that go to it
  bool is_borrowed;        // its handle is an engine's, and may be gone unless the lane is current
} gp_lane;

typedef struct gp_lanes {
  uint64_t clock;
  uint64_t others; // a bit for each lane but the first that is open
  gp_lane at[GP_MAX_LANES];
} gp_lanes;

// Takes the lowest lane out of a set that is not empty.
static inline int gp_next_lane(uint64_t *lanes) {
  const int lane = __builtin_ctzll(*lanes);
  *lanes &= *lanes - 1;
  return lane;
}

// Comes before the work itself, which then follows all that it conflicts with. A graph that is
// being recorded keeps the memory alive. Fails if it is freed, or refuses the write. Takes NULL.
void gp_use_memory(gp_context *context, gp_memory *memory, bool writes);
// The same for all the memory beneath a view or operator, and its count.
void gp_use_node(gp_context *context, const gp_node *node, bool writes);
// For work that is not ours: other streams follow what the current one has been given, as if that
// wrote the memory. It is so at once, even inside a recording.
void gp_note_foreign_write(gp_context *context, gp_memory *memory);

// Among the files of the core.
// Brings the histories of `memory` up to date with a use on the current lane.
void gp_order_use(gp_context *context, gp_memory *memory, bool writes);
void gp_order_history(gp_context *context, gp_device *device, gp_history *history, bool writes);
// Makes the current lane's next work follow `earlier`.
void gp_follow(gp_context *context, gp_device *device, gp_stamp earlier);
// Whether the device's current lane would have to wait to follow `earlier`.
bool gp_must_follow(const gp_device *device, gp_stamp earlier);
// Marks the end of the lane's work so far.
void gp_mark_lane(gp_context *context, gp_device *device, int index);
// As far as is known. With a context, asks the device first, but never waits.
bool gp_is_finished(gp_context *context, gp_device *device, gp_stamp work);
// How much of the lane's work has certainly been queued.
uint64_t gp_queued_time(const gp_context *context, const gp_lane *lane);
