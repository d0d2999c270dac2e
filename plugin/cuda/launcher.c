#include "cuda/launcher.h"

#include "core/workspace.h"

gp_kernel gp_kernel_for(const gp_launcher *run, int variant) {
  const gp_kernel *kernel = run->job->kernel(run->job, variant);
  return kernel ? *kernel : (gp_kernel){{.threads = 32, .rows = 1, .run = 1}, .resident_blocks = 1};
}

int64_t gp_tiles(const gp_launcher *run, const gp_kernel *kernel) {
  return gp_max(gp_divide_up(run->length, gp_tile_items(&kernel->variant)), 1);
}

int64_t gp_slot_bytes(const gp_launcher *run, const char *slot) {
  return gp_request_node(run->job->request, slot)->type->size;
}

void *gp_launch_scratch(const gp_launcher *run, int64_t bytes) {
  return gp_scratch(run->context, &run->gpu->device, bytes);
}

void gp_use_workspace(gp_launcher *run, int64_t status_bytes) {
  run->plan.workspace = gp_current_workspace(run->context, &run->gpu->device,
                                             (int64_t)sizeof(gp_workspace) + status_bytes);
}

static void launch_sharing(gp_launcher *run, const gp_kernel *kernel, int64_t blocks,
                           int64_t shared_bytes) {
  void *arguments[] = {run->uploaded ? (void *)&run->uploaded : run->job->arguments, &run->plan};
  const int64_t sizes[] = {run->uploaded ? (int64_t)sizeof run->uploaded : run->job->argument_bytes,
                           sizeof run->plan};
  gp_gpu_launch(run->context, run->gpu,
                &(gp_launch){.function = kernel->function,
                             .blocks = {(unsigned)gp_min(blocks, GP_MAX_BLOCKS), 1, 1},
                             .threads = {(unsigned)kernel->variant.threads, 1, 1},
                             .shared_bytes = (unsigned)shared_bytes,
                             .argument_count = 2,
                             .arguments = arguments,
                             .argument_bytes = sizes,
                             .may_start_early = kernel->variant.may_start_early});
}

void gp_launch_blocks(gp_launcher *run, const gp_kernel *kernel, int64_t blocks) {
  launch_sharing(run, kernel, blocks, kernel->variant.shared_bytes);
}

void gp_launch_resident(gp_launcher *run, const gp_kernel *kernel) {
  gp_launch_blocks(run, kernel, gp_min(gp_tiles(run, kernel), kernel->resident_blocks));
}

static int64_t tally_blocks(const gp_launcher *run, const gp_kernel *kernel) {
  // A block's counters have 32 bits.
  return gp_max(gp_min(gp_tiles(run, kernel), kernel->resident_blocks), (run->length >> 31) + 1);
}

int gp_tally_copies_log2(const gp_launcher *run, const gp_kernel *kernel, int64_t counters) {
  const int64_t room = kernel->variant.shared_bytes / 4;
  const int64_t most = gp_min(room, run->length / tally_blocks(run, kernel) / 2);
  int log2 = counters <= room ? 0 : -1;
  while (0 <= log2 && log2 < 5 && counters << (log2 + 1) <= most) log2++;
  return log2;
}

void gp_launch_tally(gp_launcher *run, const gp_kernel *kernel, int64_t counters) {
  launch_sharing(run, kernel, tally_blocks(run, kernel), 4 * counters);
}
