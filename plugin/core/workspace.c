#include "core/workspace.h"

#include "core/graph.h"

// No script owns a lane's workspace, so it counts as pooled rather than live.
static void count_as_pooled(gp_context *context, const gp_memory *memory, int sign) {
  if (!memory) return;
  context->stats.bytes_live -= sign * memory->bytes;
  context->stats.bytes_pooled += sign * memory->bytes;
}

static void replace(gp_context *context, gp_lane *lane, gp_memory *fresh) {
  count_as_pooled(context, lane->workspace, -1);
  gp_release(context, lane->workspace);
  lane->workspace = gp_retain(fresh);
  lane->workspace_uses = 0;
  count_as_pooled(context, fresh, 1);
}

void *gp_current_workspace(gp_context *context, gp_device *device, int64_t bytes) {
  gp_lane *lane = &gp_lanes_in_use(context, device)->at[device->lane];
  // A use is a call, which may be many launches.
  const bool is_worn = ++lane->workspace_uses > GP_WORKSPACE_LIFE / 32;
  if (is_worn || !lane->workspace || lane->workspace->bytes < bytes) {
    gp_memory *fresh = gp_allocate_filled(context, device, NULL, bytes + bytes / 4);
    if (!fresh) return NULL;
    fresh->is_workspace = true;
    replace(context, lane, fresh);
  }
  gp_use_memory(context, lane->workspace, true);
  return gp_failed(context) ? NULL : lane->workspace->data;
}

void gp_drop_workspaces(gp_context *context, gp_lanes *lanes) {
  for (int lane = 0; lane < GP_MAX_LANES; lane++) replace(context, &lanes->at[lane], NULL);
}
