// The order of work on different streams, which follows from the memory that it reads and writes.
//
// Work goes to queues, each of which is in order. An allocation of memory remembers when, and on
// which queues, it was last written and read; a queue that would conflict with one of them waits
// for it. A recording has queues and histories of its own, as its work has not run.
#pragma once

#include "base/context.h"

typedef struct gp_memory gp_memory;

enum { GP_MAX_QUEUES = 64, GP_QUEUE_EVENTS = 8 };

// The work of some queues, a bit each, up to a time on their common clock.
typedef struct gp_stamp {
  uint64_t queues, time;
} gp_stamp;

typedef struct gp_history {
  gp_stamp written, read; // the last write, and the reads since
} gp_history;

// A point in a queue's work that others can wait for.
typedef struct gp_event {
  uint64_t time;
  void *handle; // the backend's
} gp_event;

typedef struct gp_queue {
  uint64_t time;                // of its latest work
  uint64_t finished;            // how much of that is known to be done
  uint64_t seen[GP_MAX_QUEUES]; // how much of each other queue's work it has waited for
  gp_memory *workspace;
  int64_t workspace_uses;

  gp_event events[GP_QUEUE_EVENTS]; // the latest first
  void *handle;                     // the backend's
  int streams;                      // that go to it
  bool is_borrowed; // its handle is an engine's, and may be gone unless the queue is current
} gp_queue;

typedef struct gp_queues {
  uint64_t clock;
  uint64_t others; // a bit for each queue but the first that is open
  gp_queue at[GP_MAX_QUEUES];
} gp_queues;

// Takes the lowest queue out of a set that is not empty.
static inline int gp_next_queue(uint64_t *queues) {
  const int queue = __builtin_ctzll(*queues);
  *queues &= *queues - 1;
  return queue;
}

// Comes before the work itself, which then follows all that it conflicts with. A graph that is
// being recorded keeps the memory alive. Fails if it is freed, or refuses the write. Takes NULL.
void gp_use_memory(gp_context *context, gp_memory *memory, bool writes);
// Comes before a use that is declared as a write, but may as well be a read. Fails if a graph that
// has not run is to fill the memory, as gp_use_memory does for a read. Takes NULL.
void gp_check_launched(gp_context *context, const gp_memory *memory);
// For work that is not ours: other streams follow what the current one has been given, as if that
// wrote the memory. It is so at once, even inside a recording.
void gp_note_foreign_write(gp_context *context, gp_memory *memory);

// Among the files of this folder.
// Brings the histories of `memory` up to date with a use on the current queue.
void gp_order_use(gp_context *context, gp_memory *memory, bool writes);
void gp_order_history(gp_context *context, gp_device *device, gp_history *history, bool writes);
// Makes the current queue's next work follow `earlier`.
void gp_wait_for_work(gp_context *context, gp_device *device, gp_stamp earlier);
// Whether the device's current queue would have to wait to follow `earlier`.
bool gp_must_wait(const gp_device *device, gp_stamp earlier);
// Records an event at the end of the queue's work so far.
void gp_record_event(gp_context *context, gp_device *device, int index);
// As far as is known. With a context, asks the device first, but never waits.
bool gp_is_finished(gp_context *context, gp_device *device, gp_stamp work);
// How much of the queue's work has certainly been queued.
uint64_t gp_queued_time(const gp_context *context, const gp_queue *queue);
