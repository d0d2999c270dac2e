// A graph on the CPU: its commands, one after another.
#include "cpu/cpu.h"
#include "runtime/graph.h"

#include <string.h>

static void run_loop(gp_context *context, gp_device *device, const gp_command *loop) {
  unsigned goes_on = 0;
  gp_loop_control *control = gp_loop_control_of(loop);
  control->condition = (uintptr_t)&goes_on;
  control->is_again = false;
  while (gp_cpu_launch(device, &loop->launch) && goes_on) {
    gp_cpu_replay(context, device, loop->graph);
    control->is_again = true;
  }
  control->condition = 0;
}

void gp_cpu_replay(gp_context *context, gp_device *device, const gp_graph *graph) {
  int64_t abandoned_call = 0; // whose later kernels could not trust their input
  for (int k = 0; k < gp_command_count(graph); k++) {
    const gp_command *command = &gp_commands(graph)[k];
    switch (command->kind) {
    case GP_JOIN: break;
    case GP_LAUNCH:
      if (command->call != abandoned_call && !gp_cpu_launch(device, &command->launch))
        abandoned_call = command->call;
      break;
    case GP_MOVE_BYTES: memcpy(command->to, command->from, (size_t)command->bytes); break;
    case GP_ZERO_BYTES: memset(command->to, 0, (size_t)command->bytes); break;
    case GP_SUBGRAPH: gp_cpu_replay(context, device, command->graph); break;
    case GP_LOOP: run_loop(context, device, command); break;
    }
  }
}
