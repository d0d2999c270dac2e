// Recording: while one is open, work is listed as a graph's commands instead of being queued.
// The device is not involved until the end, so it can still allocate, load kernels and free.
#pragma once

#include "runtime/device.h"

typedef enum gp_command_kind {
  GP_JOIN, // does nothing but follow two others
  GP_LAUNCH,
  GP_MOVE_BYTES,
  GP_ZERO_BYTES,
  GP_SUBGRAPH,
  GP_LOOP, // `launch` is its test, and `graph` its body
} gp_command_kind;

enum { GP_NO_COMMAND = -1 };

typedef struct gp_command {
  gp_command_kind kind;
  int after[2]; // earlier commands, or GP_NO_COMMAND
  int64_t call; // the serial number of the call that it is a part of
  const char *call_name;
  uint64_t covers; // if a call ended with it, the time of its queue then
  int queue;       // its branch
  gp_launch launch;
  struct gp_deferred *deferred; // in place of `launch`, while its kernels compile
  gp_graph *graph;
  void *to;
  const void *from;
  int64_t bytes;
} gp_command;

// How the first argument of a loop's test ends. A backend fills in the first two.
typedef struct gp_loop_control {
  uint64_t condition; // what the test is to set
  uint64_t is_again;  // a turn has just ended
  uint64_t max, reporter[2];
  uint64_t may_hold; // the slot that follows the test, in a request for `each`
} gp_loop_control;

typedef struct gp_use gp_use;

// Records a kernel that copies bytes on the call's device, or with no `from` clears them.
typedef void gp_byte_mover(gp_context *context, void *to, const void *from, int64_t bytes);

struct gp_graph {
  gp_object object;
  gp_device *device; // NULL while it has no work
  gp_text commands;  // an array, in an order in which they can run; the last follows all the rest
  gp_text kept;      // an array of the objects that it keeps alive
  gp_use *uses;
  gp_byte_mover *move;
  void *executable; // the backend's
  bool is_pending;  // it has deferred commands, or a loop in it has
  bool is_being_completed;
  int64_t calls;
  int64_t steps;         // its commands, with those of the graphs inside it
  int depth;             // of those graphs
  double launches, wear; // the most in one run; and in all since its workspaces were zeroed
};

static inline gp_command *gp_commands(const gp_graph *graph) {
  return (gp_command *)graph->commands.data;
}
static inline int gp_command_count(const gp_graph *graph) {
  return (int)(graph->commands.length / sizeof(gp_command));
}
static inline gp_loop_control *gp_loop_control_of(const gp_command *loop) {
  return (gp_loop_control *)((char *)loop->launch.arguments[0] + loop->launch.argument_bytes[0]) -
         1;
}

// NULL once the call has failed. Otherwise gp_end_recording must follow, whatever happens.
gp_graph *gp_begin_recording(gp_context *context, gp_byte_mover *move, bool in_background);
void gp_end_recording(gp_context *context);
// Makes a finished graph ready for gp_launch_graph outside a recording.
void gp_prepare_graph(gp_context *context, gp_graph *graph);
// Gives whether a graph's kernels have all compiled, and if so makes it ready for gp_launch_graph.
bool gp_complete_graph(gp_context *context, gp_graph *graph, bool waits);
// Queues it on its device's current stream, or records that.
void gp_launch_graph(gp_context *context, gp_graph *graph);
// Declares all that the graph reads and writes.
void gp_use_graph(gp_context *context, const gp_graph *graph);
// For a graph that was declared so, but did not run: what was made in it still holds nothing.
void gp_note_unlaunched(const gp_graph *graph);

// Keeps an object alive as long as the graph that is being recorded, if there is one.
void gp_keep_in_graph(gp_context *context, const void *object);
// Whether the innermost open recording defers work whose kernels have yet to compile.
bool gp_records_in_background(const gp_context *context);
// Tells the innermost or outermost open recording from any other; 0 if there is none.
int64_t gp_recording_number(const gp_context *context, bool outermost);
// Fails inside a recording. Gives whether the call is still sound.
bool gp_may_wait(gp_context *context);
// Memory that holds `bytes` from the host, or zeros, from now on, even inside a recording.
gp_memory *gp_allocate_filled(gp_context *context, gp_device *device, const void *items,
                              int64_t bytes);

// These need an open recording. A launch's arguments are copied.
void gp_record(gp_context *context, gp_device *device, gp_command command);
// Turns the launch that was recorded last into the test of a loop.
void gp_record_loop(gp_context *context, gp_graph *body, int64_t max);

// Among the files of this folder.
// Fails if memory that the graph uses has been freed.
void gp_check_graph(gp_context *context, const gp_graph *graph);
void gp_free_commands(gp_context *context, gp_graph *graph);
// Adds a copy of another graph's command, which follows those that it names.
void gp_record_copy(gp_context *context, gp_command command);
// Has the next command follow this one. On a new branch, no scratch or workspace is used again.
void gp_record_after(gp_context *context, int command, bool is_new_branch);
// Ends it without joining its branches.
void gp_drop_recording(gp_context *context);
// The recording's, or else the device's.
gp_queues *gp_queues_in_use(gp_context *context, gp_device *device);
// With no `from`, zeros.
void gp_record_bytes(gp_context *context, gp_device *device, void *to, const void *from,
                     int64_t bytes);
void gp_record_use(gp_context *context, gp_memory *memory, bool writes);
// Makes `queue` follow the other's work up to `time`. Gives how much of it that comes to.
uint64_t gp_record_join(gp_context *context, int queue, int other, uint64_t time);
void gp_record_allocation(gp_context *context, gp_memory *memory);
// Scratch that an earlier call of the recording has done with, or NULL.
gp_memory *gp_recorded_scratch(gp_context *context, const gp_device *device, int64_t bytes);
// After gp_call_end. A call that failed leaves no work in the graph.
void gp_record_end_of_call(gp_context *context, gp_call *call);
