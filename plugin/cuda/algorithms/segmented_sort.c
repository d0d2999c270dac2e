// The sort of segments: see kernels/cuda/sort/segmented_sort.cuh.
#include "cuda/algorithms/sorts.h"

static const char header[] = "sort/segmented_sort.cuh";
static const gp_tuning cutting = {.threads = 512, .min_blocks = 2};
static const gp_tuning merging = {.threads = 256, .bytes_per_thread = 68, .min_blocks = 4};

// A window is shorter than a tile by this fraction at least, to leave room for a segment that ends
// after it.
enum { SEGMENT_ROOM = 8, SHORTEST_WINDOW = 1000 };

static bool goes_by_digits(const gp_request *request) {
  return request->algorithm == GP_ALGORITHM_radix_sort && request->radix_sort.keys->type->size <= 2;
}

void gp_list_segmented_sort(const gp_request *request, int arch, gp_variant *variants) {
  gp_variant sort =
      request->algorithm == GP_ALGORITHM_radix_sort
          ? gp_sorting_tile("sort_windows", header, request, arch, 1)
          : gp_merge_tile("sort_windows", header, &merging, request, request->merge_sort.in);
  const int capacity = (int)gp_tile_items(&sort);
  sort.tile_items = capacity - capacity / SEGMENT_ROOM;
  variants[GP_CUT_SEGMENTS] = gp_shape_tile("cut_segments", header, &cutting, 1, 1);
  variants[GP_SORT_WINDOWS] = sort;
  gp_variant join = sort;
  join.items_per_thread = (int)gp_divide_up(sort.tile_items, sort.threads) | 1;
  if (!goes_by_digits(request)) {
    join.name = "merge_chunks";
    join.shared_bytes = gp_merge_tile_bytes(&join, gp_sort_sizes_of(request).item);
    variants[GP_MERGE_CHUNKS] = join;
    return;
  }
  join.name = "radix_chunks";
  join.tile_items = 0;
  join.header = "sort/segmented_radix.cuh";
  join.shared_bytes = gp_radix_tile_bytes(request, &join);
  if (request->radix_sort.has_values) join.min_blocks = 1;
  join.offset_bytes = 4;
  variants[GP_RADIX_CHUNKS] = variants[GP_HUGE_RADIX_CHUNKS] = join;
  variants[GP_HUGE_RADIX_CHUNKS].offset_bytes = 8;
}

// Whether half of the blocks would have no window, in the first wave or in a second.
static bool leaves_idle(int64_t windows, int64_t blocks) {
  return 2 * windows <= blocks || (windows > blocks && 2 * windows <= 3 * blocks);
}

void gp_launch_segmented_sort(gp_launcher *launcher, const gp_variant *variants) {
  gp_merge_plan *plan = &launcher->plan.merge;
  plan->capacity = variants[GP_SORT_WINDOWS].threads * variants[GP_SORT_WINDOWS].items_per_thread;
  plan->chunk = plan->window = variants[GP_SORT_WINDOWS].tile_items;
  const bool may_join = launcher->length > plan->capacity;
  const gp_kernel cut = gp_kernel_for(launcher, GP_CUT_SEGMENTS);
  const gp_kernel sort = gp_kernel_for(launcher, GP_SORT_WINDOWS);
  const int joining = !goes_by_digits(launcher->request) ? GP_MERGE_CHUNKS
                      : launcher->length > UINT32_MAX    ? GP_HUGE_RADIX_CHUNKS
                                                         : GP_RADIX_CHUNKS;
  const gp_kernel join = may_join ? gp_kernel_for(launcher, joining) : sort;
  // Shorter windows share few items out among more blocks.
  const int64_t blocks = gp_min(sort.resident_blocks, join.resident_blocks);
  int64_t windows = gp_tiles(launcher, &sort);
  while (plan->window % 2 == 0 && plan->window > SHORTEST_WINDOW && leaves_idle(windows, blocks))
    windows = gp_max(gp_divide_up(launcher->length, plan->window /= 2), 1);
  plan->rounds = gp_launch_scratch(launcher, sizeof *plan->rounds);
  plan->cuts = gp_launch_scratch(launcher, (windows + 1) * 3 * 8);
  if (may_join) {
    gp_use_spare(launcher);
    if (joining == GP_MERGE_CHUNKS)
      gp_prepare_merge_rounds(launcher, &join, windows, 2);
    else
      plan->digit_counts =
          gp_launch_scratch(launcher, 2 * windows * GP_RADIX * join.variant.offset_bytes);
  }
  gp_use_workspace(launcher, 0);

  // A warp finds a cut, and a thread checks some offsets.
  const int64_t threads =
      gp_max(windows * GP_WARP, gp_sort_segments(launcher->request)->length / 4);
  gp_launch_blocks(launcher, &cut, gp_min(threads / cut.variant.threads + 1, cut.resident_blocks));
  gp_launch_blocks(launcher, &sort, gp_min(windows, sort.resident_blocks));
  if (may_join) gp_launch_blocks(launcher, &join, gp_min(windows, join.resident_blocks));
}
