// The multiway merge sort: see kernels/cuda/sort/multiway_merge.cuh.
#include "cuda/algorithms/sorts.h"

static const char header[] = "sort/multiway_merge.cuh";
static const gp_tuning merging = {.threads = 256, .bytes_per_thread = 96, .min_blocks = 4};
static const gp_tuning splitting = {.threads = 256, .min_blocks = 1};

enum { MOST_TILES_A_WARP = 32 };

void gp_list_multiway_merge(const gp_request *request, gp_variant *variants) {
  gp_variant tile = gp_merge_tile("merge_tiles", header, &merging, request, request->merge_sort.in);
  // A tile's runs are merged in pairs side by side, and each pair after the first may need one more
  // thread. Tiles start on whole cache lines.
  const int threads = tile.threads - (GP_MERGE_WAYS / 2 - 1);
  tile.tile_items = (int)gp_max(threads * tile.items_per_thread / GP_WARP, 1) * GP_WARP;
  variants[GP_MERGE_TILES] = tile;
  tile.name = "sort_tiles";
  variants[GP_SORT_TILES] = tile;
  tile.threads *= 2;
  tile.tile_items *= 2;
  tile.min_blocks = (tile.min_blocks + 1) / 2;
  tile.shared_bytes = gp_merge_tile_bytes(&tile, request->merge_sort.in->type->size);
  variants[GP_SORT_DOUBLE_TILES] = tile;
  variants[GP_SPLIT_MERGES] = gp_shape_tile("split_merges", header, &splitting, 1, 1);
}

static int passes_for(int64_t runs) {
  int passes = 0;
  for (int64_t merged = 1; merged < runs; merged *= GP_MERGE_WAYS) passes++;
  return passes;
}

void gp_launch_multiway_merge(gp_launcher *launcher) {
  const gp_kernel split = gp_kernel_for(launcher, GP_SPLIT_MERGES);
  const gp_kernel merge = gp_kernel_for(launcher, GP_MERGE_TILES);
  const gp_node *out = launcher->request->merge_sort.out;
  const int64_t tiles = gp_tiles(launcher, &merge);
  gp_check_merge_tiles(launcher, tiles);
  // Double tiles are slower to sort, but may spare a pass.
  int passes = passes_for(gp_divide_up(tiles, 2));
  const gp_kernel sort =
      gp_kernel_for(launcher, passes < passes_for(tiles) ? GP_SORT_DOUBLE_TILES : GP_SORT_TILES);

  // The passes alternate between these two, and end in the output.
  void *const homes[] = {gp_address(out),
                         gp_launch_scratch(launcher, launcher->length * out->type->size)};
  gp_multiway_plan *plan = &launcher->plan.multiway;
  plan->stretches = gp_launch_scratch(launcher, tiles * GP_MERGE_WAYS * 16);
  plan->disordered = gp_launch_scratch(launcher, GP_MOST_MERGE_PASSES * sizeof *plan->disordered);
  plan->run_length = gp_tile_items(&sort.variant);
  plan->tile_items = (int)gp_tile_items(&merge.variant);
  plan->to = homes[passes % 2];
  const int64_t warps = splitting.threads / GP_WARP - 1;
  plan->tiles_a_warp = (int)gp_min(gp_divide_up(tiles, 2 * warps * launcher->gpu->multiprocessors),
                                   MOST_TILES_A_WARP);

  gp_launch_blocks(launcher, &sort, gp_tiles(launcher, &sort));
  while (passes-- > 0 && !gp_failed(launcher->context)) {
    plan->from = plan->to;
    plan->to = homes[passes % 2];
    gp_launch_blocks(launcher, &split, gp_divide_up(tiles, warps * plan->tiles_a_warp));
    gp_launch_blocks(launcher, &merge, tiles);
    plan->run_length *= GP_MERGE_WAYS;
    plan->disordered++;
  }
}
