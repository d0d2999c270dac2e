// The sort of segments: see kernels/cuda/sort/segmented_sort.cuh.
#include "cuda/algorithms/sorts.h"

static const char header[] = "sort/segmented_sort.cuh";
static const gp_tuning cutting = {.threads = 512, .min_blocks = 2};
static const gp_tuning merging = {.threads = 256, .bytes_per_thread = 68, .min_blocks = 4};

// A window is shorter than a tile by this fraction at least, to leave room for a segment that ends
// after it.
enum { SEGMENT_ROOM = 8, SHORTEST_WINDOW = 1000 };

void gp_list_segmented_sort(const gp_request *request, int arch, gp_variant *variants) {
  gp_variant sort =
      request->algorithm == GP_ALGORITHM_radix_sort
          ? gp_sorting_tile("sort_windows", header, request, arch, 1)
          : gp_merge_tile("sort_windows", header, &merging, request, request->merge_sort.in);
  const int capacity = (int)gp_tile_items(&sort);
  sort.tile_items = capacity - capacity / SEGMENT_ROOM;
  gp_variant merge = sort;
  merge.name = "merge_chunks";
  merge.items_per_thread = (int)gp_divide_up(sort.tile_items, sort.threads) | 1;
  merge.shared_bytes = gp_merge_tile_bytes(&merge, gp_sort_sizes_of(request).item);
  variants[GP_CUT_SEGMENTS] = gp_shape_tile("cut_segments", header, &cutting, 1, 1);
  variants[GP_SORT_WINDOWS] = sort;
  variants[GP_MERGE_CHUNKS] = merge;
}

void gp_launch_segmented_sort(gp_launcher *launcher, const gp_variant *variants) {
  gp_merge_plan *plan = &launcher->plan.merge;
  plan->capacity = variants[GP_SORT_WINDOWS].threads * variants[GP_SORT_WINDOWS].items_per_thread;
  plan->chunk = plan->window = variants[GP_SORT_WINDOWS].tile_items;
  const bool may_merge = launcher->length > plan->capacity;
  const gp_kernel cut = gp_kernel_for(launcher, GP_CUT_SEGMENTS);
  const gp_kernel sort = gp_kernel_for(launcher, GP_SORT_WINDOWS);
  const gp_kernel merge = may_merge ? gp_kernel_for(launcher, GP_MERGE_CHUNKS) : sort;
  // Shorter windows share few items out among more blocks. With so few, each tile of a merge finds
  // its own splits.
  int64_t windows = gp_tiles(launcher, &sort);
  while (plan->window % 2 == 0 && plan->window > SHORTEST_WINDOW &&
         2 * windows <= gp_min(sort.resident_blocks, merge.resident_blocks))
    windows = gp_max(gp_divide_up(launcher->length, plan->window /= 2), 1);
  plan->rounds = gp_launch_scratch(launcher, sizeof *plan->rounds);
  plan->cuts = gp_launch_scratch(launcher, (windows + 1) * 3 * 8);
  if (may_merge) {
    gp_use_spare(launcher);
    gp_prepare_merge_rounds(launcher, &merge, windows, 2);
  }
  gp_use_workspace(launcher, 0);

  // A warp finds a cut, and a thread checks some offsets.
  const int64_t threads =
      gp_max(windows * GP_WARP, gp_sort_segments(launcher->request)->length / 4);
  gp_launch_blocks(launcher, &cut, gp_min(threads / cut.variant.threads + 1, cut.resident_blocks));
  gp_launch_blocks(launcher, &sort, gp_min(windows, sort.resident_blocks));
  if (may_merge) gp_launch_blocks(launcher, &merge, gp_min(windows, merge.resident_blocks));
}
