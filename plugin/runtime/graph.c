// A graph once it has been recorded.
#include "runtime/use.h"
#include "runtime/workspace.h"

#include <stdlib.h>

void gp_free_commands(gp_context *context, gp_graph *graph) {
  for (int k = 0; k < gp_command_count(graph); k++) {
    free(gp_commands(graph)[k].launch.arguments);
    gp_release(context, gp_commands(graph)[k].deferred);
  }
  gp_text_free(&graph->commands);
}

static void destroy_graph(gp_context *context, gp_object *object) {
  gp_graph *graph = (gp_graph *)object;
  if (graph->executable) graph->device->backend->destroy_graph(graph->device, graph->executable);
  gp_free_commands(context, graph);
  while (graph->uses) {
    gp_use *use = graph->uses;
    graph->uses = use->next;
    gp_release(context, use->memory);
    free(use);
  }
  gp_release_all(context, &graph->kept);
}

gp_graph *gp_graph_new(gp_context *context) {
  return gp_object_new(context, sizeof(gp_graph), destroy_graph);
}

void gp_prepare_graph(gp_context *context, gp_graph *graph) {
  gp_device *device = graph->device;
  if (device && device->backend->build_graph && !graph->is_pending &&
      gp_device_ready(context, device))
    graph->executable = device->backend->build_graph(context, device, graph);
}

void gp_check_graph(gp_context *context, const gp_graph *graph) {
  for (const gp_use *use = graph->uses; use; use = use->next)
    if (use->memory->freed && !use->memory->is_kept)
      gp_fail(context, GP_STATE,
              "a buffer that the graph uses has been freed; keep it, or record again");
}

void gp_use_graph(gp_context *context, const gp_graph *graph) {
  gp_check_graph(context, graph);
  // Reads come first, so that nothing counts as written if one of them is refused.
  for (int writes = 0; writes < 2; writes++)
    for (const gp_use *use = graph->uses; use && !gp_failed(context); use = use->next)
      if (use->is_written == writes ||
          (!writes && use->is_read_first && use->memory->awaits_launch))
        gp_order_use(context, use->memory, writes);
}

void gp_note_unlaunched(const gp_graph *graph) {
  for (const gp_use *use = graph->uses; use; use = use->next)
    use->memory->awaits_launch = use->awaited_launch;
}

static void renew_workspaces(gp_context *context, gp_graph *graph) {
  for (const gp_use *use = graph->uses; use; use = use->next)
    if (use->memory->is_workspace)
      gp_zero(context, graph->device, use->memory->data, use->memory->bytes);
  if (!gp_failed(context)) graph->wear = 0;
}

void gp_launch_graph(gp_context *context, gp_graph *graph) {
  gp_device *device = graph->device;
  if (!device || !gp_device_ready(context, device)) return;
  if (graph->is_pending && !gp_complete_graph(context, graph, true)) return;
  gp_use_graph(context, graph);
  if (context->recording) {
    gp_record(context, device, (gp_command){.kind = GP_SUBGRAPH, .graph = graph});
    return;
  }
  if (graph->wear > GP_WORKSPACE_LIFE) renew_workspaces(context, graph);
  if (gp_failed(context)) return;
  gp_note_work(device);
  graph->wear += graph->launches;
  device->backend->launch_graph(context, device, graph);
  context->stats.launches += !gp_failed(context);
}
