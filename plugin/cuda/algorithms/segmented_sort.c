// The sort of segments: see kernels/cuda/sort/segmented_sort.cuh.
#include "cuda/algorithms/sorts.h"

static const char header[] = "sort/segmented_sort.cuh";
static const gp_tuning cutting = {.threads = 512, .min_blocks = 2};
static const gp_tuning merging = {.threads = 256, .bytes_per_thread = 68, .min_blocks = 4};

// A window is shorter than a tile by this fraction at least, to leave room for a segment that ends
// after it.
enum { SEGMENT_ROOM = 8, SHORTEST_WINDOW = 1000 };
// Up to this many offsets, each block checks them all sooner than one more launch would.
enum { FEW_OFFSETS = 16384 };

// From this mean length, or twice it with values, four passes by digit beat the rounds of merging.
// One or two passes always do.
enum { SHORTEST_FOR_FOUR_DIGITS = 1 << 17 };

static int window_for(const gp_variant *tile) {
  const int capacity = tile->threads * tile->items_per_thread;
  return capacity - capacity / SEGMENT_ROOM;
}

// With a quarter of their threads, more blocks take turns to load and to sort.
static gp_variant tile_for_tiny(gp_variant tile) {
  tile.name = "sort_tiny_windows";
  if (tile.threads > 256) {
    tile.threads /= 4;
    tile.min_blocks *= 4;
    tile.shared_bytes = (int)gp_round_up(tile.shared_bytes / 4, 16);
  }
  tile.tile_items = window_for(&tile);
  return tile;
}

static gp_variant tile_for_digits(const gp_request *request, gp_variant tile, int arch) {
  tile.name = "radix_chunks";
  tile.header = "sort/segmented_radix.cuh";
  tile.tile_items = 0;
  tile.offset_bytes = 4;
  if (request->radix_sort.has_values) {
    tile.min_blocks = 1;
  } else if (arch == 90) { // other architectures' code needs more registers
    tile.threads /= 2;
    tile.items_per_thread *= 2;
    tile.min_blocks = 3;
  }
  tile.shared_bytes = gp_radix_tile_bytes(request, &tile);
  return tile;
}

void gp_list_segmented_sort(const gp_request *request, int arch, gp_variant *variants) {
  const bool is_by_number = request->algorithm == GP_ALGORITHM_radix_sort;
  gp_variant sort = is_by_number ? gp_sorting_tile("sort_windows", header, request, arch, 1)
                                 : gp_merge_tile("sort_windows", header, &merging, request,
                                                 request->merge_sort.in);
  sort.tile_items = window_for(&sort);
  variants[GP_CUT_SEGMENTS] = gp_shape_tile("cut_segments", header, &cutting, 1, 1);
  variants[GP_SORT_WINDOWS] = variants[GP_CUT_AND_SORT_WINDOWS] = sort;
  variants[GP_CUT_AND_SORT_WINDOWS].name = "cut_and_sort_windows";
  if (is_by_number) variants[GP_SORT_TINY_WINDOWS] = tile_for_tiny(sort);

  gp_variant join = sort;
  join.items_per_thread = (int)gp_divide_up(sort.tile_items, sort.threads) | 1;
  const int64_t digits = is_by_number ? request->radix_sort.keys->type->size : INT64_MAX;
  if (digits <= 4) variants[GP_RADIX_CHUNKS] = tile_for_digits(request, join, arch);
  if (digits <= 2) {
    variants[GP_HUGE_RADIX_CHUNKS] = variants[GP_RADIX_CHUNKS];
    variants[GP_HUGE_RADIX_CHUNKS].offset_bytes = 8;
  } else {
    join.name = "merge_chunks";
    join.shared_bytes = gp_merge_tile_bytes(&join, gp_sort_sizes_of(request).item);
    variants[GP_MERGE_CHUNKS] = join;
  }
}

static int sorting_variant(const gp_launcher *launcher, const gp_variant *variants) {
  const int64_t offsets = gp_sort_segments(launcher->request)->length;
  const int64_t one_wave =
      launcher->gpu->multiprocessors * gp_tile_items(&variants[GP_SORT_WINDOWS]);
  if (offsets <= FEW_OFFSETS && launcher->length <= one_wave) return GP_CUT_AND_SORT_WINDOWS;
  const bool are_tiny = launcher->length / GP_LONGEST_TINY_SEGMENT < offsets;
  return are_tiny && variants[GP_SORT_TINY_WINDOWS].name ? GP_SORT_TINY_WINDOWS : GP_SORT_WINDOWS;
}

static int joining_variant(const gp_launcher *launcher, const gp_variant *variants) {
  const gp_request *request = launcher->request;
  const int by_digits = launcher->length > UINT32_MAX ? GP_HUGE_RADIX_CHUNKS : GP_RADIX_CHUNKS;
  if (!variants[by_digits].name) return GP_MERGE_CHUNKS;
  const int64_t mean = launcher->length / gp_max(gp_sort_segments(request)->length - 1, 1);
  // A count may be far below its bound.
  const bool are_long =
      !request->over->count && mean >> request->radix_sort.has_values >= SHORTEST_FOR_FOUR_DIGITS;
  return are_long || !variants[GP_MERGE_CHUNKS].name ? by_digits : GP_MERGE_CHUNKS;
}

// Whether half of the blocks would have no window, in the first wave or in a second.
static bool leaves_idle(int64_t windows, int64_t blocks) {
  return 2 * windows <= blocks || (windows > blocks && 2 * windows <= 3 * blocks);
}

// A warp finds a cut, and a thread checks some offsets.
static void launch_cutting(gp_launcher *launcher, int64_t windows) {
  const gp_kernel cut = gp_kernel_for(launcher, GP_CUT_SEGMENTS);
  const int64_t threads =
      gp_max(windows * GP_WARP, gp_sort_segments(launcher->request)->length / 4);
  gp_launch_blocks(launcher, &cut, gp_min(threads / cut.variant.threads + 1, cut.resident_blocks));
}

void gp_launch_segmented_sort(gp_launcher *launcher, const gp_variant *variants) {
  gp_merge_plan *plan = &launcher->plan.merge;
  const int sorting = sorting_variant(launcher, variants);
  plan->capacity = variants[sorting].threads * variants[sorting].items_per_thread;
  plan->chunk = plan->window = variants[sorting].tile_items;
  const bool may_join = launcher->length > plan->capacity;
  const gp_kernel sort = gp_kernel_for(launcher, sorting);
  const int joining = joining_variant(launcher, variants);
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

  if (sorting == GP_CUT_AND_SORT_WINDOWS) {
    gp_launch_blocks(launcher, &sort, windows);
  } else {
    launch_cutting(launcher, windows);
    gp_launch_blocks(launcher, &sort, gp_min(windows, sort.resident_blocks));
  }
  if (may_join) gp_launch_blocks(launcher, &join, gp_min(windows, join.resident_blocks));
}
