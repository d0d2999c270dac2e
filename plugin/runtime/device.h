// What a kind of device must do. A device knows no Lua, and nothing above it knows its driver.
#pragma once

#include "base/digest.h"
#include "common/abi.h"
#include "runtime/memory.h"

typedef struct gp_request gp_request;
typedef struct gp_compiler gp_compiler;
typedef struct gp_graph gp_graph;

typedef enum gp_platform { GP_CPU, GP_CUDA } gp_platform;

// What code is compiled for.
typedef struct gp_target {
  const gp_compiler *compiler;
  gp_platform platform;
  int arch; // of a GPU, 90 for sm_90; of the CPU, a gp_system
  char name[16];
  bool portable; // for other machines too: PTX, or code for any CPU of this family
  bool bundled;  // what is built for it goes into the bundle that is being made
} gp_target;

static inline bool gp_is_cuda(const gp_target *target) { return target->platform == GP_CUDA; }

// One kernel that a request may need: a function of its algorithm, and the numbers it is built
// with.
typedef struct gp_variant {
  const char *name, *header; // NULL if the request has no such variant
  int threads, items_per_thread;
  int vector_items; // neighbours that a thread loads at once
  int tile_items;   // 0 if that is all that its threads hold
  int min_blocks;   // that should fit a multiprocessor together
  int look_back, offset_bytes, shared_bytes;
  bool may_start_early; // as the kernel before it is ending, for which it then waits by itself
} gp_variant;

// An algorithm with several variants names their indexes itself.
enum { GP_ONLY_VARIANT = 0, GP_MAX_VARIANTS = 23 };

static inline int64_t gp_tile_items(const gp_variant *variant) {
  return variant->tile_items ? variant->tile_items
                             : (int64_t)variant->threads * variant->items_per_thread;
}

typedef struct gp_resources {
  int32_t registers, shared_bytes, local_bytes;
} gp_resources;

typedef struct gp_binary {
  gp_text code;
  gp_resources resources;
  bool portable; // asked of the compiler, for a portable target
} gp_binary;

struct gp_compiler {
  const char *prologue;
  // Fills in all that the request's shape can need, at any length. The list starts as zeros. Pure.
  void (*list_variants)(const gp_request *request, int arch, gp_variant *variants);
  // Writes the function that runs `variant` on a gp_request of `request_bytes`.
  void (*write_entry)(gp_text *source, const gp_variant *variant, int64_t request_bytes);
  // Writes all but the source that decides the binary. Fails if there is no compiler for `arch`.
  void (*identify)(gp_context *context, int arch, gp_text *identity);
  // Gives false if the source is at fault, as `log` then says; fails for any other reason.
  // It runs as a task of base/workers.h, with a context of its own that holds nothing but a call.
  bool (*compile)(gp_context *context, int arch, const char *source, gp_binary *binary,
                  gp_text *log);
  // Whether it is too old for the test of a loop that the device runs. NULL if it cannot be.
  bool (*lacks_loops)(void);
};

// A binary, loaded on a device.
typedef struct gp_kernel {
  gp_variant variant;
  void *module, *function;
  int resident_blocks; // in the whole device
} gp_kernel;

// A request, ready to run.
typedef struct gp_job {
  gp_context *context;
  gp_device *device;
  const gp_request *request;
  gp_digest shape;
  void *arguments;
  int64_t argument_bytes;
  // Finds or compiles one of the listed variants; NULL on failure. Runs no collector.
  const gp_kernel *(*kernel)(const struct gp_job *job, int variant);
} gp_job;

// One run of a kernel. The CPU has no use for its shape.
typedef struct gp_launch {
  void *function;
  unsigned blocks[3], threads[3], shared_bytes;
  int argument_count;
  void **arguments;              // the address of each
  const int64_t *argument_bytes; // and its size
  bool may_start_early;
} gp_launch;

// A download that does not make the host wait. It must stay in place until it has been received or
// abandoned.
typedef struct gp_delivery {
  void *to;
  int64_t bytes;
  void *staging; // the backend's; NULL once the bytes are at `to`
  bool is_held;  // until it is received; any other may be made as soon as it has come
} gp_delivery;

// Host memory that a device can write.
typedef struct gp_mailbox {
  _Alignas(256) int64_t counts[8];
  unsigned long long answer[GP_MAX_ITEM_BYTES / 4];
  gp_async_error async_error;
} gp_mailbox;

typedef enum gp_direction { GP_UPLOAD, GP_DOWNLOAD, GP_WITHIN } gp_direction;

// Those without a context cannot fail. The others are called only while the call is sound. Work
// goes to the device's current queue.
typedef struct gp_backend {
  const char *kind;
  // Before every use: starts the device, with its mailbox and log, or says why it cannot work.
  void (*prepare)(gp_context *context, gp_device *device);
  // Whether it has been started, and is not known to be lost.
  bool (*is_working)(const gp_device *device);
  void (*close)(gp_device *device);
  // NULL without failing if there is no room.
  void *(*allocate)(gp_context *context, gp_device *device, int64_t bytes);
  void (*release)(gp_device *device, void *data);
  // An upload has read `from` when it returns; a download is complete after a wait.
  void (*transfer)(gp_context *context, gp_device *device, gp_direction direction, void *to,
                   const void *from, int64_t bytes);
  void (*zero)(gp_context *context, gp_device *device, void *data, int64_t bytes);
  // Waits for every queue, and leaves any error for the next call to find.
  void (*drain)(gp_device *device);
  void (*load)(gp_context *context, gp_device *device, const gp_binary *binary, gp_kernel *kernel);
  void (*unload)(gp_device *device, gp_kernel *kernel);
  void (*run)(const gp_job *job);
  // A mark of the time at which the device gets here. `stop_timer` waits, if it is given a
  // sound call, and always disposes of the mark.
  void *(*start_timer)(gp_context *context, gp_device *device);
  double (*stop_timer)(gp_context *context, gp_device *device, void *timer);
  void (*launch_graph)(gp_context *context, gp_device *device, const gp_graph *graph);

  // The rest are NULL in a device whose work is done by the time it has been queued. It has one
  // queue.
  void (*open_queue)(gp_context *context, gp_device *device, gp_queue *queue);
  // Fails unless an engine's stream can take the device's work.
  void (*check_handle)(gp_context *context, gp_device *device, void *handle);
  // Makes `event` if it is NULL, and has it stand for the queue's work so far.
  void (*record_event)(gp_context *context, gp_device *device, const gp_queue *queue, void **event);
  // Makes the queue's next work follow the event.
  void (*wait_event)(gp_context *context, gp_device *device, const gp_queue *queue, void *event);
  // Whether the device has got to an event, or to the end of a queue. `context` may be NULL.
  bool (*sync_event)(gp_context *context, gp_device *device, void *event, bool waits);
  bool (*sync_queue)(gp_context *context, gp_device *device, const gp_queue *queue, bool waits);
  // Whether the first `words` of the mailbox's answer come within a moment.
  bool (*await_answer)(const gp_device *device, int words);
  void (*send)(gp_context *context, gp_device *device, gp_delivery *delivery, const void *from);
  void (*receive)(gp_context *context, gp_device *device, gp_delivery *delivery, bool waits);
  void (*abandon)(gp_delivery *delivery);
  // Waits, and frees what it keeps for transfers and queues. No other call may be under way.
  void (*trim)(gp_device *device);
  // Gives why the device cannot run a loop by itself, or NULL.
  const char *(*why_no_loops)(const gp_context *context, const gp_device *device);
  void *(*build_graph)(gp_context *context, gp_device *device, const gp_graph *graph);
  void (*destroy_graph)(gp_device *device, void *executable);
} gp_backend;

struct gp_device {
  const gp_backend *backend;
  gp_target target;
  char name[16], model[128];
  int64_t memory;
  gp_pool pool;
  gp_mailbox *mailbox;      // the host's address
  gp_memory mailbox_memory; // the device's
  gp_device_log *log;
  gp_external *retired_externals; // that wait for work to be done
  // Managed memory has been wrapped that the host may not touch while any kernel runs here.
  bool excludes_host;

  struct gp_stream *stream; // the current one; NULL for the first queue
  int queue;                // the current one
  gp_stamp timed_from;      // every queue follows it, so that gp.time misses no work
  gp_queues queues;
};

// Each of these does nothing once the call has failed.

// The second also clears the call's backlog, so it comes before any use of the backend's own.
bool gp_device_started(gp_context *context, gp_device *device);
bool gp_device_ready(gp_context *context, gp_device *device);
// The caller declares its use of any memory that the call did not allocate. Both can be recorded,
// but for a download.
void gp_transfer(gp_context *context, gp_device *device, gp_direction direction, void *to,
                 const void *from, int64_t bytes);
void gp_zero(gp_context *context, gp_device *device, void *data, int64_t bytes);
// Waits for the current stream, or only until the first `answer_words` of the mailbox's answer have
// come. Also raises the first async error that the device's work has found since the last wait.
void gp_wait(gp_context *context, gp_device *device, int answer_words);
// The same for all streams.
void gp_wait_all(gp_context *context, gp_device *device);
// Whether the queue has nothing left to do. It uses the handle, even of one that is borrowed.
bool gp_sync_queue(gp_context *context, gp_device *device, int index, bool waits);
// What every wait and poll ends with: gives back the external memory that is due, and raises any
// async error.
void gp_catch_up(gp_context *context, gp_device *device);

// For work that may use no memory, so that no use accounts for it.
static inline void gp_note_work(gp_device *device) {
  device->queues.at[device->queue].time = ++device->queues.clock;
}

// Gives back all that the device keeps only to be quick.
void gp_trim_device(gp_context *context, gp_device *device);
// Waits, lets go of everything, and frees the device. Needs no call.
void gp_close_device(gp_context *context, gp_device *device);

// Makes `device`, if it is one, the place where the call runs. Fails if that is already another.
void gp_run_on(gp_context *context, gp_device *device);
