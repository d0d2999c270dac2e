#include "cuda/sorts.h"

static void check_tiles(const gp_launcher *run, int64_t tiles) {
  // One launch counts the tasks of all its rounds in 32 bits.
  if (tiles > GP_MAX_BLOCKS / 32)
    gp_fail(run->context, GP_ARGUMENT, "%lld items are too many to merge", (long long)run->length);
}

// For a kernel that merges in pairs, and has at most `tasks` to a phase.
static void launch_rounds(gp_launcher *run, const gp_kernel *kernel, int64_t tasks) {
  check_tiles(run, tasks);
  if (tasks > (int64_t)2 * kernel->resident_blocks)
    run->plan.merge.splits = gp_launch_scratch(run, tasks * 8);
  gp_use_workspace(run, 0);
  gp_launch_blocks(run, kernel, gp_min(tasks, kernel->resident_blocks));
}

void gp_launch_merge(gp_launcher *run) {
  const gp_kernel kernel = gp_kernel_for(run, 0);
  launch_rounds(run, &kernel, gp_tiles(run, &kernel));
}

static void sort_at_once(gp_launcher *run, const gp_node *segments) {
  const gp_kernel kernel = gp_kernel_for(run, GP_MERGE_SORT_AT_ONCE);
  const int64_t capacity = (int64_t)kernel.variant.threads * kernel.variant.rows;
  const int64_t tiles = run->length > capacity ? gp_tiles(run, &kernel) : 1;
  int64_t checks = 0;
  if (tiles > 1)
    run->plan.merge.spare = gp_launch_scratch(run, run->length * gp_slot_bytes(run, "in"));
  if (segments) {
    run->plan.merge.cuts = gp_launch_scratch(run, (tiles + 1) * 3 * 8);
    checks = segments->length / (4 * capacity);
  }
  launch_rounds(run, &kernel, gp_max(tiles, checks));
}

static void sort_multiway(gp_launcher *run) {
  const gp_kernel sort = gp_kernel_for(run, GP_SORT_TILES);
  const gp_kernel split = gp_kernel_for(run, GP_SPLIT_MERGES);
  const gp_kernel merge = gp_kernel_for(run, GP_MERGE_TILES);
  const int64_t tile_items = gp_tile_items(&merge.variant);
  const int64_t tiles = gp_divide_up(run->length, tile_items);
  check_tiles(run, tiles);
  int passes = 0;
  for (int64_t merged = 1; merged < tiles; merged *= GP_MERGE_WAYS) passes++;
  // The passes alternate between these two, and end in the output.
  void *const homes[] = {gp_address(gp_request_node(run->job->request, "out")),
                         gp_launch_scratch(run, run->length * gp_slot_bytes(run, "in"))};
  const int64_t flag_bytes = passes * (int64_t)sizeof(unsigned);
  run->plan.multiway.stretches = gp_launch_scratch(run, tiles * GP_MERGE_WAYS * 16);
  run->plan.multiway.disordered = gp_launch_scratch(run, flag_bytes);
  gp_zero(run->context, &run->gpu->device, run->plan.multiway.disordered, flag_bytes);
  run->plan.multiway.tile_items = (int)tile_items;
  run->plan.multiway.run_length = tile_items;
  run->plan.multiway.to = homes[passes % 2];

  gp_launch_blocks(run, &sort, tiles);
  while (passes-- > 0 && !gp_failed(run->context)) {
    run->plan.multiway.from = run->plan.multiway.to;
    run->plan.multiway.to = homes[passes % 2];
    gp_launch_blocks(run, &split, gp_divide_up(tiles, split.variant.threads / GP_MERGE_WAYS - 1));
    gp_launch_blocks(run, &merge, tiles);
    run->plan.multiway.run_length *= GP_MERGE_WAYS;
    run->plan.multiway.disordered++;
  }
}

// Each block reads all the items and offsets, so they must be few, and so must the blocks.
static bool repays_ranking(const gp_launcher *run, const gp_node *segments) {
  if (run->length > (int64_t)2 * GP_RANKED_IN_A_BLOCK * run->gpu->multiprocessors) return false;
  gp_variant variants[GP_MAX_VARIANTS];
  gp_merge_variants(run->job->request, run->gpu->device.target.arch, variants);
  const int64_t capacity = gp_tile_items(&variants[GP_RANK_ITEMS]);
  return run->length <= capacity && (!segments || segments->length <= 2 * capacity);
}

static void sort_by_ranking(gp_launcher *run) {
  const gp_kernel kernel = gp_kernel_for(run, GP_RANK_ITEMS);
  run->plan.merge.spare = gp_launch_scratch(run, run->length * 4);
  gp_use_workspace(run, 0);
  gp_launch_blocks(run, &kernel, gp_max(gp_divide_up(run->length, GP_RANKED_IN_A_BLOCK), 1));
}

void gp_launch_merge_sort(gp_launcher *run) {
  const gp_node *segments = gp_request_node(run->job->request, "segments");
  if (repays_ranking(run, segments))
    sort_by_ranking(run);
  else if (segments || run->length <= GP_MERGE_SMALL_LENGTH)
    sort_at_once(run, segments);
  else
    sort_multiway(run);
}
