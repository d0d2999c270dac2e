// The comparison sort, and its merge sort in one launch: see kernels/cuda/sort/merge_sort.cuh.
#include "cuda/algorithms/sorts.h"

// Past this length the items leave the L2 cache, and merging many runs a pass repays its launches.
enum { LONGEST_IN_PAIRS = 1 << 22 };

static void list_variants(const gp_request *request, int arch, gp_variant *variants) {
  variants[GP_ENUMERATE] = gp_enumeration_variant(request, arch);
  gp_variant *sort = &variants[GP_MERGE_IN_PAIRS];
  *sort = gp_merge_tile("merge_sort", "sort/merge_sort.cuh", &gp_merging, request,
                        request->merge_sort.in);
  if (request->merge_sort.segmented)
    sort->tile_items = (int)(gp_tile_items(sort) - gp_tile_items(sort) / GP_SEGMENT_ROOM);
  else
    gp_list_multiway_merge(request, variants);
}

static void merge_in_pairs(gp_launcher *launcher) {
  const gp_node *in = launcher->request->merge_sort.in,
                *segments = launcher->request->merge_sort.segments;
  const gp_kernel kernel = gp_kernel_for(launcher, GP_MERGE_IN_PAIRS);
  const int64_t capacity = (int64_t)kernel.variant.threads * kernel.variant.items_per_thread;
  const int64_t tiles = launcher->length > capacity ? gp_tiles(launcher, &kernel) : 1;
  int64_t checks = 0; // of offsets, which may be far more than the items
  if (tiles > 1)
    launcher->plan.merge.spare = gp_launch_scratch(launcher, launcher->length * in->type->size);
  if (segments) {
    launcher->plan.merge.cuts = gp_launch_scratch(launcher, (tiles + 1) * 3 * 8);
    checks = segments->length / (4 * capacity);
  }
  gp_launch_merge_rounds(launcher, &kernel, gp_max(tiles, checks));
}

static void launch(gp_launcher *launcher) {
  if (gp_repays_enumeration(launcher))
    gp_launch_enumeration_sort(launcher);
  else if (launcher->request->merge_sort.segmented || launcher->length <= LONGEST_IN_PAIRS)
    merge_in_pairs(launcher);
  else
    gp_launch_multiway_merge(launcher);
}

const gp_cuda_algorithm gp_cuda_merge_sort = {list_variants, launch};
