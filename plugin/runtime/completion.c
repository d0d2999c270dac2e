// A graph that was recorded in the background, once its kernels have compiled. Launch plans depend
// on the loaded kernels, so they run only now: the graph is recorded anew, with each deferred
// command replaced by what its plan makes. A failure leaves the graph fit for another try.
#include "runtime/backlog.h"
#include "runtime/use.h"

// A command of a call that failed has become a join.
static bool is_deferred(const gp_command *command) {
  return command->deferred && command->kind != GP_JOIN;
}

static bool has_pending_loop(const gp_command *command) {
  return command->kind == GP_LOOP && command->graph->is_pending;
}

// Goes on past those that are not ready, so that each kernel is loaded as soon as it can be.
static bool prepare_all(gp_context *context, const gp_graph *graph, bool waits) {
  bool has_all = true;
  for (int k = 0; k < gp_command_count(graph) && !gp_failed(context); k++) {
    const gp_command *command = &gp_commands(graph)[k];
    if (has_pending_loop(command)) has_all &= prepare_all(context, command->graph, waits);
    if (is_deferred(command))
      has_all &= command->deferred->prepare(context, command->deferred, waits);
  }
  return has_all && !gp_failed(context);
}

// In a call of its own, so that the next can use its scratch again.
static void record_plan(gp_context *context, gp_graph *anew, const gp_command *command) {
  const int first = gp_command_count(anew);
  gp_call *outer = context->call, call;
  gp_call_begin(context, &call, command->call_name);
  call.device = anew->device;
  command->deferred->run(context, command->deferred);
  context->call = outer;
  gp_fail_like(context, &call);
  context->call = &call;
  gp_call_end(context);
  gp_record_end_of_call(context, &call);

  for (int k = first; k < gp_command_count(anew); k++) {
    gp_command *made = &gp_commands(anew)[k];
    made->call = command->call;
    made->queue = command->queue;
    if (command->kind != GP_LOOP) continue;
    made->kind = GP_LOOP; // its test is one launch
    made->graph = command->graph;
  }
}

static void record_anew(gp_context *context, const gp_graph *graph, gp_graph *anew) {
  const int count = gp_command_count(graph);
  int *places = gp_temporary(context, (size_t)count * sizeof *places); // of each command's end
  for (int k = 0, branch = 0; k < count && !gp_failed(context); k++) {
    gp_command command = gp_commands(graph)[k];
    for (int side = 0; side < 2; side++)
      if (command.after[side] != GP_NO_COMMAND) command.after[side] = places[command.after[side]];
    const int before = gp_command_count(anew);
    if (is_deferred(&command)) {
      gp_record_after(context, command.after[0], command.queue != branch);
      branch = command.queue;
      record_plan(context, anew, &command);
      command.kind = GP_JOIN; // which holds the place of a plan that has made nothing
    }
    command.deferred = NULL;
    if (gp_command_count(anew) == before) gp_record_copy(context, command);
    places[k] = gp_command_count(anew) - 1;
  }
}

// `whole` is the graph that is launched, and so declares the uses of the loops in it.
static void run_plans(gp_context *context, gp_graph *whole, gp_graph *graph) {
  bool loops_are_pending = false;
  for (int k = 0; k < gp_command_count(graph); k++) {
    const gp_command *command = &gp_commands(graph)[k];
    if (has_pending_loop(command)) run_plans(context, whole, command->graph);
    loops_are_pending |= has_pending_loop(command);
  }
  gp_graph *anew = gp_begin_recording(context, graph->move, true);
  if (!anew) return;
  anew->device = graph->device;
  record_anew(context, graph, anew);
  gp_drop_recording(context);
  gp_keep(context, &graph->kept, anew); // for what it keeps
  if (gp_failed(context)) return;

  gp_free_commands(context, graph);
  graph->commands = anew->commands;
  anew->commands = (gp_text){0};
  graph->is_pending = anew->is_pending || loops_are_pending;
  while (anew->uses) {
    gp_use *use = anew->uses;
    anew->uses = use->next;
    use->next = whole->uses;
    whole->uses = use;
  }
}

bool gp_complete_graph(gp_context *context, gp_graph *graph, bool waits) {
  if (graph->is_being_completed)
    gp_fail(context, GP_STATE, "a finalizer cannot use a graph that is being made ready");
  if (gp_failed(context) || !graph->is_pending) return !gp_failed(context);
  graph->is_being_completed = true;
  // A plan that clears or copies memory can need one more kernel.
  while (graph->is_pending && prepare_all(context, graph, waits)) {
    gp_check_graph(context, graph);
    run_plans(context, graph, graph);
  }
  gp_prepare_graph(context, graph);
  graph->is_pending |= gp_failed(context);
  graph->is_being_completed = false;
  return !graph->is_pending;
}
