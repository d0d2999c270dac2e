#include "runtime/workspace.h"

#include "runtime/graph.h"

// No script owns a queue's workspace, so it counts as pooled rather than live.
static void count_as_pooled(gp_context *context, const gp_memory *memory, int sign) {
  if (!memory) return;
  context->stats.bytes_live -= sign * memory->bytes;
  context->stats.bytes_pooled += sign * memory->bytes;
}

static void replace(gp_context *context, gp_queue *queue, gp_memory *fresh) {
  count_as_pooled(context, queue->workspace, -1);
  gp_release(context, queue->workspace);
  queue->workspace = gp_retain(fresh);
  queue->workspace_uses = 0;
  count_as_pooled(context, fresh, 1);
}

void *gp_current_workspace(gp_context *context, gp_device *device, int64_t bytes) {
  gp_queue *queue = &gp_queues_in_use(context, device)->at[device->queue];
  const bool is_worn = ++queue->workspace_uses > GP_WORKSPACE_LIFE / GP_MOST_LAUNCHES_A_PLAN;
  if (is_worn || !queue->workspace || queue->workspace->bytes < bytes) {
    gp_memory *fresh = gp_allocate_filled(context, device, NULL, bytes + bytes / 4);
    if (!fresh) return NULL;
    fresh->is_workspace = true;
    replace(context, queue, fresh);
  }
  gp_use_memory(context, queue->workspace, true);
  return gp_failed(context) ? NULL : queue->workspace->data;
}

void gp_drop_workspaces(gp_context *context, gp_queues *queues) {
  for (int queue = 0; queue < GP_MAX_QUEUES; queue++) replace(context, &queues->at[queue], NULL);
}
