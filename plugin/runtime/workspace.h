// Memory that launch plans keep from call to call: one piece for each queue, and for each branch of
// a graph. It starts as zeros, and every kernel leaves it ready for the next.
#pragma once

#include "runtime/device.h"

// Zeroing it after this many uses keeps a 32-bit epoch from coming round to an old status.
enum { GP_WORKSPACE_LIFE = 1 << 30 };

// The current stream's, of at least `bytes`; NULL once the call has failed. It comes after all
// scratch, whose allocation may run a finalizer that replaces the workspace.
void *gp_current_workspace(gp_context *context, gp_device *device, int64_t bytes);
void gp_drop_workspaces(gp_context *context, gp_queues *queues);

// What a launch plan counts for toward that life, where its launches are not known.
enum { GP_MOST_LAUNCHES_A_PLAN = 32 };
