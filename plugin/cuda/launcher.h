// What launch plans are made of. No plan reads anything back: it goes by the bound, and kernels
// read the count. Each gets all its kernels and memory before its first launch, so that a failure
// leaves an output as it was.
#pragma once

#include "core/request.h"
#include "cuda/gpu.h"
#include "cuda/plan.h"
#include "cuda/variants.h"

typedef struct gp_launcher {
  const gp_job *job;
  gp_context *context;
  gp_gpu *gpu;
  int64_t length;
  void *uploaded; // the request, if it is too large to pass
  gp_plan plan;
} gp_launcher;

enum { GP_MAX_BLOCKS = INT32_MAX };

// After a failure, a kernel of a harmless shape that is never launched.
gp_kernel gp_kernel_for(const gp_launcher *run, int variant);
// At least one.
int64_t gp_tiles(const gp_launcher *run, const gp_kernel *kernel);
// The size of a slot's items.
int64_t gp_slot_bytes(const gp_launcher *run, const char *slot);
void *gp_launch_scratch(const gp_launcher *run, int64_t bytes);
// Comes after all scratch, whose allocation may run a finalizer that replaces the workspace.
void gp_use_workspace(gp_launcher *run, int64_t status_bytes);

void gp_launch_blocks(gp_launcher *run, const gp_kernel *kernel, int64_t blocks);
// For kernels whose blocks take tile after tile.
void gp_launch_resident(gp_launcher *run, const gp_kernel *kernel);
// How many copies of its counters a block can hold, and the length repays clearing. Negative if
// not even one fits.
int gp_tally_copies_log2(const gp_launcher *run, const gp_kernel *kernel, int64_t counters);
void gp_launch_tally(gp_launcher *run, const gp_kernel *kernel, int64_t counters);
