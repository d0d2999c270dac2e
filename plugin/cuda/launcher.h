// What launch plans are made of. No plan reads anything back: it goes by the bound, and kernels
// read the count. Each gets all its kernels and memory before its first launch, so that a failure
// leaves an output as it was.
#pragma once

#include "cuda/gpu.h"
#include "cuda/plan.h"
#include "cuda/tuning.h"
#include "expr/request.h"

typedef struct gp_launcher {
  const gp_job *job;
  gp_context *context;
  const gp_request *request;
  gp_gpu *gpu;
  int64_t length; // the bound
  void *uploaded; // the request, if it is too large to pass
  gp_plan plan;
} gp_launcher;

enum { GP_MAX_BLOCKS = INT32_MAX };

// After a failure, a kernel of a harmless shape that is never launched.
gp_kernel gp_kernel_for(const gp_launcher *launcher, int variant);
// The same for a gp_staged_tile, and a gp_picking_tile. For a short input they make the tile
// smaller, and say so in the plan, so that more warps share the work.
gp_kernel gp_staged_kernel(gp_launcher *launcher, int variant);
gp_kernel gp_picking_kernel(gp_launcher *launcher, int variant);
// At least one.
int64_t gp_tiles(const gp_launcher *launcher, const gp_kernel *kernel);
void *gp_launch_scratch(const gp_launcher *launcher, int64_t bytes);
// Comes after all scratch, whose allocation may run a finalizer that replaces the workspace.
void gp_use_workspace(gp_launcher *launcher, int64_t status_bytes);

// Where a kernel writes what the host waits for.
static inline void *gp_answer_address(const gp_launcher *launcher) {
  return launcher->gpu->device.mailbox_memory.data + offsetof(gp_mailbox, answer);
}

void gp_launch_blocks(gp_launcher *launcher, const gp_kernel *kernel, int64_t blocks);
// For kernels whose blocks stride over tiles that do not depend on each other.
void gp_launch_tiles(gp_launcher *launcher, const gp_kernel *kernel);
// For kernels whose blocks take tile after tile.
void gp_launch_resident(gp_launcher *launcher, const gp_kernel *kernel);
// For kernels that stride over uneven work, and may find that they have none. More blocks than fit
// at once even out the work, and cost little beside a long input when they return at once.
void gp_launch_in_waves(gp_launcher *launcher, const gp_kernel *kernel);

// The size of a Status of grid/look_back.cuh, and at least that of a RunTotal of common/runs.hpp.
static inline int64_t gp_status_bytes(int64_t value_bytes) {
  return gp_round_up(2 * value_bytes, 32);
}
static inline int64_t gp_run_total_bytes(const gp_type *type) {
  return type->size + 2 * gp_max(type->align, 8);
}
// For kernels with a decoupled look-back, whose tiles each publish two totals of this size.
void gp_launch_looking_back(gp_launcher *launcher, const gp_kernel *kernel, int64_t total_bytes);

// For kernels with a block histogram. Gives how many copies of its counters a block can hold, and
// has items enough to repay clearing; negative if not even one fits.
int gp_counter_copies_log2(const gp_launcher *launcher, const gp_kernel *kernel, int64_t counters);
// Each of the `teams` of blocks reads all the items.
void gp_launch_counting(gp_launcher *launcher, const gp_kernel *kernel, int64_t counters,
                        int teams);
