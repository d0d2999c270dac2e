// A graph while it is being recorded.
#include "runtime/backlog.h"
#include "runtime/use.h"
#include "runtime/workspace.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_DEPTH = 256, MAX_STEPS = 1 << 20 };

struct gp_recording {
  gp_graph *graph;
  gp_recording *outer; // a loop's body is recorded inside the graph that has the loop
  int64_t number;      // the serial number of the call that opened it
  bool in_background;
  gp_use *spare;
  int last[GP_MAX_QUEUES]; // each queue's latest command
  gp_queues queues;
};

gp_queues *gp_queues_in_use(gp_context *context, gp_device *device) {
  return context->recording ? &context->recording->queues : &device->queues;
}

int64_t gp_recording_number(const gp_context *context, bool outermost) {
  const gp_recording *recording = context->recording;
  while (recording && outermost && recording->outer) recording = recording->outer;
  return recording ? recording->number : 0;
}

bool gp_records_in_background(const gp_context *context) {
  return context->recording && context->recording->in_background;
}

bool gp_may_wait(gp_context *context) {
  if (context->recording)
    gp_fail(context, GP_STATE,
            "it needs work to have run, and inside record or loop none has; give out or count to "
            "keep the result on the device, or read it after the launch");
  return !gp_failed(context);
}

gp_graph *gp_begin_recording(gp_context *context, gp_byte_mover *move, bool in_background) {
  gp_clear_backlog(context);
  gp_graph *graph = gp_graph_new(context);
  gp_recording *recording = graph ? calloc(1, sizeof *recording) : NULL;
  if (!recording) {
    gp_fail_host_memory(context);
    return NULL;
  }
  recording->graph = graph;
  graph->move = move;
  recording->in_background = in_background;
  recording->outer = context->recording;
  recording->number = context->call->serial;
  for (int queue = 0; queue < GP_MAX_QUEUES; queue++) recording->last[queue] = GP_NO_COMMAND;
  context->recording = recording;
  return graph;
}

// A failure to grow must not spoil what is there, as the script may catch it and go on.
static void *append(gp_context *context, gp_text *array, size_t bytes) {
  void *item = gp_failed(context) ? NULL : gp_text_extend(array, bytes);
  if (!item) gp_fail_host_memory(context);
  array->failed = false;
  return item;
}

void gp_keep_in_graph(gp_context *context, const void *object) {
  if (context->recording && object) gp_keep(context, &context->recording->graph->kept, object);
}

static bool adopt_device(gp_context *context, gp_device *device) {
  gp_graph *graph = context->recording->graph;
  if (graph->device && graph->device != device)
    gp_fail(context, GP_STATE,
            "the graph has work on %s, and cannot also have some on %s; record one for each",
            graph->device->name, device->name);
  if (!gp_failed(context)) graph->device = device;
  return !gp_failed(context);
}

static gp_command *add_command(gp_context *context, int queue, gp_command command, int also_after) {
  gp_recording *recording = context->recording;
  gp_command *added = append(context, &recording->graph->commands, sizeof *added);
  if (!added) return NULL;
  recording->graph->steps++;
  *added = command;
  gp_retain(added->deferred);
  recording->graph->is_pending |= added->deferred != NULL;
  added->queue = queue;
  added->after[0] = recording->last[queue];
  added->after[1] = also_after;
  added->call = context->call->serial;
  added->call_name = context->call->name;
  recording->last[queue] = gp_command_count(recording->graph) - 1;
  return added;
}

uint64_t gp_record_join(gp_context *context, int queue, int other, uint64_t time) {
  const gp_recording *recording = context->recording;
  const gp_command *commands = gp_commands(recording->graph);
  int earliest = recording->last[other];
  uint64_t covered = 0;
  for (int k = earliest; k != GP_NO_COMMAND; k = commands[k].after[0]) {
    if (!commands[k].covers) continue;
    if (commands[k].covers < time) break;
    earliest = k;
    covered = commands[k].covers;
  }
  if (earliest != GP_NO_COMMAND)
    add_command(context, queue, (gp_command){.kind = GP_JOIN}, earliest);
  return covered;
}

// In one allocation, which starts with the arguments' addresses.
static bool copy_arguments(gp_launch *launch) {
  const int count = launch->argument_count;
  const int64_t lists = gp_round_up(count * (int64_t)(sizeof(void *) + sizeof(int64_t)), 16);
  int64_t bytes = lists;
  for (int k = 0; k < count; k++) bytes += gp_round_up(launch->argument_bytes[k], 16);
  void **addresses = malloc((size_t)gp_max(bytes, 1));
  if (!addresses) return false;
  int64_t *sizes = (int64_t *)(addresses + count);
  char *values = (char *)addresses + lists;
  for (int k = 0; k < count; k++) {
    sizes[k] = launch->argument_bytes[k];
    addresses[k] = memcpy(values, launch->arguments[k], (size_t)sizes[k]);
    values += gp_round_up(sizes[k], 16);
  }
  launch->arguments = addresses;
  launch->argument_bytes = sizes;
  return true;
}

// Accounts for a graph inside this one, which runs up to `turns` times.
static void include(gp_context *context, gp_graph *inner, int64_t turns) {
  gp_graph *graph = context->recording->graph;
  if (inner->depth >= MAX_DEPTH || graph->steps + inner->steps > MAX_STEPS)
    gp_fail(context, GP_ARGUMENT,
            "graphs inside graphs are past the limit of %d levels or %d steps; launch them apart",
            MAX_DEPTH, MAX_STEPS);
  gp_keep_in_graph(context, inner);
  if (gp_failed(context)) return;
  graph->depth = (int)gp_max(graph->depth, inner->depth + 1);
  graph->steps += inner->steps;
  graph->launches += (double)turns * inner->launches;
}

void gp_record(gp_context *context, gp_device *device, gp_command command) {
  if (command.graph) include(context, command.graph, 1);
  if (!adopt_device(context, device)) return;
  if (command.kind == GP_LAUNCH && !command.deferred && !copy_arguments(&command.launch))
    gp_fail_host_memory(context);
  else if (!add_command(context, device->queue, command, GP_NO_COMMAND))
    free(command.launch.arguments);
  else
    context->recording->graph->launches += command.deferred ? GP_MOST_LAUNCHES_A_PLAN : 1;
}

void gp_record_copy(gp_context *context, gp_command command) {
  gp_graph *graph = context->recording->graph;
  if (command.launch.arguments && !copy_arguments(&command.launch)) {
    gp_fail_host_memory(context);
    return;
  }
  gp_command *added = append(context, &graph->commands, sizeof *added);
  if (added)
    *added = command;
  else
    free(command.launch.arguments);
}

void gp_record_after(gp_context *context, int command, bool is_new_branch) {
  gp_recording *recording = context->recording;
  recording->last[recording->graph->device->queue] = command;
  if (!is_new_branch) return;
  recording->spare = NULL;
  gp_drop_workspaces(context, &recording->queues);
}

// A graph of nothing but kernels costs the host the same to launch however many there are, while
// each copy or clearing adds to that. So only large ones are left to the driver.
void gp_record_bytes(gp_context *context, gp_device *device, void *to, const void *from,
                     int64_t bytes) {
  enum { MOST_BY_KERNEL = 16 << 20 };
  if (device->backend->build_graph && device == context->call->device && bytes <= MOST_BY_KERNEL)
    context->recording->graph->move(context, to, from, bytes);
  else if (!gp_defer_bytes(context, device, to, from, bytes))
    gp_record(
        context, device,
        (gp_command){
            .kind = from ? GP_MOVE_BYTES : GP_ZERO_BYTES, .to = to, .from = from, .bytes = bytes});
}

void gp_record_loop(gp_context *context, gp_graph *body, int64_t max) {
  include(context, body, max);
  if (gp_failed(context)) return;
  gp_graph *graph = context->recording->graph;
  gp_command *test = &gp_commands(graph)[gp_command_count(graph) - 1];
  test->kind = GP_LOOP;
  test->graph = body;
  graph->is_pending |= body->is_pending;
}

static gp_use *use_of(gp_context *context, gp_memory *memory, gp_allocation *allocation) {
  gp_graph *graph = context->recording->graph;
  gp_use *const latest = allocation ? allocation->recorded : NULL;
  const bool is_known = latest && latest->graph == graph;
  if (is_known && latest->memory == memory) return latest;
  gp_use *use = malloc(sizeof *use);
  if (!use) {
    gp_fail_host_memory(context);
    return NULL;
  }
  *use = (gp_use){gp_retain(memory), allocation, .next = graph->uses, .graph = graph,
                  .hidden = latest};
  use->awaited_launch = memory->awaits_launch;
  if (is_known) use->history = latest->history; // other memory, at the same addresses
  if (allocation) allocation->recorded = use;
  return graph->uses = use;
}

void gp_record_use(gp_context *context, gp_memory *memory, bool writes) {
  if (memory == &memory->device->mailbox_memory) gp_may_wait(context);
  if (!adopt_device(context, memory->device)) return;
  for (int k = 0; k < gp_max(memory->allocation_count, 1); k++) {
    gp_use *use = use_of(context, memory, memory->allocation_count ? memory->allocations[k] : NULL);
    if (!use) return;
    use->is_read_first |= !writes && !use->is_written;
    use->is_written |= writes;
    gp_order_history(context, memory->device, &use->history, writes);
  }
}

// Only scratch of the same branch, lest two branches come to wait for each other.
gp_memory *gp_recorded_scratch(gp_context *context, const gp_device *device, int64_t bytes) {
  enum { MOST_TRIES = 256 };
  gp_use **link = &context->recording->spare;
  for (int tries = 0; *link && tries < MOST_TRIES; tries++, link = &(*link)->next_spare) {
    gp_use *use = *link;
    if (use->memory->device != device || use->memory->bytes != bytes ||
        use->history.written.queues != (uint64_t)1 << device->queue)
      continue;
    *link = use->next_spare;
    gp_record_allocation(context, use->memory);
    return gp_hold(context, use->memory);
  }
  return NULL;
}

void gp_record_allocation(gp_context *context, gp_memory *memory) {
  gp_record_use(context, memory, true);
  if (gp_failed(context)) return;
  gp_use *use = memory->allocation->recorded;
  use->next_spare = context->call->allocations;
  context->call->allocations = use;
}

void gp_record_end_of_call(gp_context *context, gp_call *call) {
  gp_recording *recording = context->recording;
  // What only the graph still holds never reached the script.
  while (call->allocations) {
    gp_use *use = call->allocations;
    call->allocations = use->next_spare;
    if (use->memory->object.references > 1) continue;
    use->next_spare = recording->spare;
    recording->spare = use;
  }

  bool has_work = false;
  gp_command *commands = gp_commands(recording->graph);
  for (int k = gp_command_count(recording->graph); k-- > 0 && commands[k].call >= call->serial;) {
    if (commands[k].call != call->serial) continue;
    if (call->error) commands[k].kind = GP_JOIN;
    has_work |= commands[k].kind != GP_JOIN;
  }
  recording->graph->calls += has_work;
  if (!recording->graph->device || call->outer) return;
  const int queue = recording->graph->device->queue;
  if (recording->last[queue] != GP_NO_COMMAND)
    commands[recording->last[queue]].covers = recording->queues.at[queue].time;
}

void gp_end_recording(gp_context *context) {
  gp_clear_backlog(context);
  for (int queue = 1; queue < GP_MAX_QUEUES; queue++) gp_record_join(context, 0, queue, UINT64_MAX);
  gp_drop_recording(context);
}

void gp_drop_recording(gp_context *context) {
  gp_recording *recording = context->recording;
  gp_drop_workspaces(context, &recording->queues);
  context->recording = recording->outer;
  for (const gp_use *use = recording->graph->uses; use; use = use->next)
    if (use->allocation) use->allocation->recorded = use->hidden;
  for (const gp_use *use = recording->graph->uses; use; use = use->next)
    if (use->memory->freed && !context->call->outer) gp_give_back(context, use->memory);
  free(recording);
}

gp_memory *gp_allocate_filled(gp_context *context, gp_device *device, const void *items,
                              int64_t bytes) {
  gp_recording *const recording = context->recording;
  gp_deferred *const backlog = context->call->backlog;
  context->recording = NULL;
  context->call->backlog = NULL; // new memory need follow none of it
  gp_memory *memory = gp_allocate(context, device, bytes);
  if (memory && items) gp_transfer(context, device, GP_UPLOAD, memory->data, items, bytes);
  if (memory && !items) gp_zero(context, device, memory->data, bytes);
  context->recording = recording;
  context->call->backlog = backlog;
  return gp_failed(context) ? NULL : memory;
}
