// All the state of one Lua state's gpuprim, and of the call that it is making.
//
// Errors are values. The first one of a call is kept, and from then on nothing has any effect:
// constructors give a harmless placeholder and no work is queued. So code reads straight through,
// and asks gp_failed only before it acts on a result itself.
#pragma once

#include "base/text.h"
#include "os/float_mode.h"

#include <stdint.h>

typedef struct gp_context gp_context;
typedef struct gp_device gp_device;
typedef struct gp_recording gp_recording;

typedef enum gp_error_kind {
  GP_NO_ERROR,
  GP_ARGUMENT,
  GP_COMPILE,
  GP_MEMORY,
  GP_DEVICE,
  GP_STATE,
  GP_FOREIGN, // one that the host raised, such as an interruption; it is raised again as it is
} gp_error_kind;

// The start of everything that is shared. A new object belongs to the call that made it, and dies
// with that call unless someone retains it.
typedef struct gp_object gp_object;
typedef void gp_destructor(gp_context *context, gp_object *object);
struct gp_object {
  int64_t references; // 0 in a static object, which is never counted
  gp_destructor *destroy;
  gp_object *next; // among a call's objects, or the spare cells
  bool is_cell;
};

typedef struct gp_call {
  const char *name;      // static
  struct gp_call *outer; // a finalizer can call in while another call is under way
  int64_t serial;
  const struct gp_site *site; // once it has queued work
  int64_t waiting_since;      // for the compiler, in nanoseconds; 0 if it has not
  gp_object *objects;
  const void *held[8]; // the first that gp_hold is given; each later one takes an object
  int held_count;
  struct gp_use *allocations;    // that it has made for a recording
  gp_device *device;             // where its buffers live, once it has seen one
  struct gp_snapshot *snapshots; // of the counts that it both reads and writes
  // Whether it may put work off while kernels compile, and that work. See runtime/backlog.h.
  bool may_defer;
  struct gp_deferred *backlog;
  int parameters;
  const char *subject;   // the option or argument that is being read, for an error to name
  bool abandoned;        // a kernel gave up halfway, so no later one may trust its results
  const char *mapped_to; // the name of a struct that `map` gives only because no type was named
  bool is_mapped_by_stencil;
  gp_float_mode hosts_float_mode;
  gp_error_kind error;
  gp_text message;
} gp_call;

typedef struct gp_settings {
  char *cache_dir; // NULL: the default; empty: no disk cache
  int64_t cache_bytes;
  int64_t memory_limit; // 0: none
  int threads;
  bool compile, auto_collect;
  struct gp_bundle *bundles; // a list
} gp_settings;

typedef struct gp_stats {
  int64_t compiles, disk_hits, launches, bytes_live, bytes_peak, bytes_pooled;
} gp_stats;

enum { GP_MAX_DEVICES = 65 };

struct gp_context {
  gp_call *call;
  int64_t calls, async_errors; // made, and raised
  gp_recording *recording;     // the innermost that is open
  gp_settings settings;
  gp_stats stats;
  bool closed;

  gp_device *devices[GP_MAX_DEVICES], *current;
  int device_count;
  bool gpus_probed;
  char why_no_gpu[1024];

  struct gp_kernel_cache *kernels;
  struct gp_build *builds; // a list of those that anyone holds
  struct gp_precompilation *precompilation;
  // Called often while a call waits for the compiler. It may run finalizers, and fails the call if
  // the user has interrupted it.
  void (*keep_waiting)(gp_context *context);

  struct gp_sites *sites; // see runtime/site.h
  // Writes the name of the file that makes the call, and gives the line; or else 0.
  int (*locate)(gp_context *context, char *file, size_t size);

  // Runs the host's garbage collector in full; unless `forced`, only if the host has it running.
  void (*collect)(gp_context *context, bool forced);
  int64_t collect_at;
  int64_t bytes_given;     // by other libraries, to be given back when their buffers are collected
  int64_t anchors_dropped; // so far; see gp_owner

  gp_object *spare_cells;
  int spare_cell_count;
};

#define GP_MAX_LENGTH ((int64_t)1 << 48)
#define GP_COUNT_OF(array) ((int)(sizeof(array) / sizeof *(array)))

static inline int64_t gp_min(int64_t a, int64_t b) { return b < a ? b : a; }
static inline int64_t gp_max(int64_t a, int64_t b) { return a < b ? b : a; }
// NOLINTNEXTLINE(clang-analyzer-core.DivideZero): sizes and alignments are never 0
static inline int64_t gp_divide_up(int64_t a, int64_t b) { return (a + b - 1) / b; }
static inline int64_t gp_round_up(int64_t a, int64_t b) { return gp_divide_up(a, b) * b; }

void gp_call_begin(gp_context *context, gp_call *call, const char *name);
void gp_call_end(gp_context *context);

GP_PRINTF(3) void gp_fail(gp_context *context, gp_error_kind kind, const char *format, ...);
// Fails as another call has, if it has.
void gp_fail_like(gp_context *context, const gp_call *other);
// Lets the call go on if it has failed with that kind of error, and gives whether it had.
bool gp_forgive(gp_context *context, gp_error_kind kind);
void gp_fail_host_memory(gp_context *context);
static inline bool gp_failed(const gp_context *context) { return context->call->error; }
// Fails if `text` ran out of memory. Gives whether the call is still sound.
bool gp_check_text(gp_context *context, const gp_text *text);

// Zeroed, of `bytes` in all. NULL once the call has failed.
void *gp_object_new(gp_context *context, size_t bytes, gp_destructor *destroy);
// What the last release does.
void gp_destroy(gp_context *context, gp_object *object);
// Both take NULL.
static inline void *gp_retain(const void *object) {
  gp_object *counted = (gp_object *)object;
  if (counted && counted->references) counted->references++;
  return counted;
}
static inline void gp_release(gp_context *context, const void *object) {
  gp_object *counted = (gp_object *)object;
  if (counted && counted->references && !--counted->references) gp_destroy(context, counted);
}
// Keeps an existing object alive until the call ends.
void *gp_hold(gp_context *context, const void *object);
// Adds to an array of objects, and retains; does nothing once the call has failed.
void gp_keep(gp_context *context, gp_text *objects, const void *object);
// Releases each of such an array, and frees it.
void gp_release_all(gp_context *context, gp_text *objects);
// Plain bytes, not zeroed, that last until the call ends. NULL once the call has failed.
void *gp_temporary(gp_context *context, size_t bytes);
void gp_free_spare_cells(gp_context *context);
