#include "cuda/launcher.h"

#include "runtime/workspace.h"

gp_kernel gp_kernel_for(const gp_launcher *launcher, int variant) {
  const gp_kernel *kernel = launcher->job->kernel(launcher->job, variant);
  return kernel ? *kernel
                : (gp_kernel){
                      {.threads = 32, .items_per_thread = 1, .vector_items = 1, .look_back = 1},
                      .resident_blocks = 1};
}

int64_t gp_tiles(const gp_launcher *launcher, const gp_kernel *kernel) {
  return gp_max(gp_divide_up(launcher->length, gp_tile_items(&kernel->variant)), 1);
}

void *gp_launch_scratch(const gp_launcher *launcher, int64_t bytes) {
  return gp_scratch(launcher->context, &launcher->gpu->device, bytes);
}

void gp_use_workspace(gp_launcher *launcher, int64_t status_bytes) {
  launcher->plan.workspace = gp_current_workspace(launcher->context, &launcher->gpu->device,
                                                  (int64_t)sizeof(gp_workspace) + status_bytes);
}

static void launch_sharing(gp_launcher *launcher, const gp_kernel *kernel, int64_t blocks,
                           int64_t shared_bytes) {
  void *arguments[] = {launcher->uploaded ? (void *)&launcher->uploaded : launcher->job->arguments,
                       &launcher->plan};
  const int64_t sizes[] = {launcher->uploaded ? (int64_t)sizeof launcher->uploaded
                                              : launcher->job->argument_bytes,
                           sizeof launcher->plan};
  gp_gpu_launch(launcher->context, launcher->gpu,
                &(gp_launch){.function = kernel->function,
                             .blocks = {(unsigned)gp_min(blocks, GP_MAX_BLOCKS), 1, 1},
                             .threads = {(unsigned)kernel->variant.threads, 1, 1},
                             .shared_bytes = (unsigned)shared_bytes,
                             .argument_count = 2,
                             .arguments = arguments,
                             .argument_bytes = sizes,
                             .may_start_early = kernel->variant.may_start_early});
}

void gp_launch_blocks(gp_launcher *launcher, const gp_kernel *kernel, int64_t blocks) {
  launch_sharing(launcher, kernel, blocks, kernel->variant.shared_bytes);
}

void gp_launch_tiles(gp_launcher *launcher, const gp_kernel *kernel) {
  // A count may be far below the bound, so blocks are not started for every tile of that.
  const int64_t most = launcher->request->over->count ? 4 * kernel->resident_blocks : GP_MAX_BLOCKS;
  gp_launch_blocks(launcher, kernel, gp_min(gp_tiles(launcher, kernel), most));
}

void gp_launch_resident(gp_launcher *launcher, const gp_kernel *kernel) {
  gp_launch_blocks(launcher, kernel, gp_min(gp_tiles(launcher, kernel), kernel->resident_blocks));
}

void gp_launch_in_waves(gp_launcher *launcher, const gp_kernel *kernel) {
  enum { MOST_WAVES = 64 };
  gp_launch_blocks(
      launcher, kernel,
      gp_min(2 * gp_tiles(launcher, kernel), (int64_t)MOST_WAVES * kernel->resident_blocks));
}

void gp_launch_looking_back(gp_launcher *launcher, const gp_kernel *kernel, int64_t total_bytes) {
  gp_use_workspace(launcher, gp_tiles(launcher, kernel) * 2 * gp_status_bytes(total_bytes));
  gp_launch_resident(launcher, kernel);
}

// The fewest vectors to a lane with which so many tiles hold all the items.
static int64_t vectors_for(const gp_launcher *launcher, const gp_variant *tile, int64_t tiles) {
  return gp_divide_up(gp_max(launcher->length, 1), tiles * tile->threads * tile->vector_items);
}

static void shorten(gp_launcher *launcher, gp_variant *tile, int64_t vectors) {
  launcher->plan.lane_items = tile->items_per_thread =
      (int)gp_min(vectors * tile->vector_items, tile->items_per_thread);
  launcher->plan.tile_reciprocal = UINT64_MAX / (uint64_t)gp_tile_items(tile) + 1;
}

gp_kernel gp_staged_kernel(gp_launcher *launcher, int variant) {
  gp_kernel kernel = gp_kernel_for(launcher, variant);
  // One tile needs no look-back, and the tiles of one window wait only for the first.
  const bool is_alone = launcher->length <= gp_tile_items(&kernel.variant) / 2;
  const int64_t tiles = is_alone ? 1 : GP_WARP * kernel.variant.look_back;
  shorten(launcher, &kernel.variant, vectors_for(launcher, &kernel.variant, tiles) | 1);
  return kernel;
}

gp_kernel gp_picking_kernel(gp_launcher *launcher, int variant) {
  gp_kernel kernel = gp_kernel_for(launcher, variant);
  // Of a few waves of tiles, the last should be full too.
  enum { FEW_WAVES = 4 };
  const int64_t whole = gp_tiles(launcher, &kernel), wave = kernel.resident_blocks;
  const int64_t tiles = whole > wave && whole <= FEW_WAVES * wave ? gp_round_up(whole, wave)
                                                                  : launcher->gpu->multiprocessors;
  shorten(launcher, &kernel.variant, vectors_for(launcher, &kernel.variant, tiles));
  return kernel;
}

static int64_t counting_blocks(const gp_launcher *launcher, const gp_kernel *kernel, int teams) {
  // A block's counters have 32 bits.
  return gp_max(gp_min(gp_tiles(launcher, kernel), kernel->resident_blocks / teams),
                (launcher->length >> 31) + 1);
}

int gp_counter_copies_log2(const gp_launcher *launcher, const gp_kernel *kernel, int64_t counters) {
  const int64_t room = kernel->variant.shared_bytes / 4;
  const int64_t most = gp_min(room, launcher->length / counting_blocks(launcher, kernel, 1) / 2);
  int log2 = counters <= room ? 0 : -1;
  while (0 <= log2 && log2 < 5 && counters << (log2 + 1) <= most) log2++;
  return log2;
}

void gp_launch_counting(gp_launcher *launcher, const gp_kernel *kernel, int64_t counters,
                        int teams) {
  launch_sharing(launcher, kernel, teams * counting_blocks(launcher, kernel, teams), 4 * counters);
}
