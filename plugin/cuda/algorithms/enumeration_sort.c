// The enumeration sort: see kernels/cuda/sort/enumeration_sort.cuh.
#include "cuda/algorithms/sorts.h"

static const gp_tuning tuning = {.threads = 512, .bytes_per_thread = 64, .min_blocks = 1};

gp_variant gp_enumeration_variant(const gp_request *request, int arch) {
  const gp_node *in = request->merge_sort.in;
  gp_variant tile = gp_shape_tile("rank_items", "sort/enumeration_sort.cuh", &tuning,
                                  gp_round_up(in->type->size, 4),
                                  gp_affordable_items(request, in, &tuning, arch == 75 ? 12 : 16));
  tile.shared_bytes = (int)(gp_tile_items(&tile) * (in->type->size + 4));
  return tile;
}

// Each block reads all the items and offsets, so they must be few, and so must the blocks.
bool gp_repays_enumeration(const gp_launcher *launcher) {
  const gp_gpu *gpu = launcher->gpu;
  if (launcher->length > (int64_t)2 * GP_ENUMERATED_BY_A_BLOCK * gpu->multiprocessors) return false;
  const gp_variant tile = gp_enumeration_variant(launcher->request, gpu->device.target.arch);
  const gp_node *segments = launcher->request->merge_sort.segments;
  const int64_t capacity = gp_tile_items(&tile);
  return launcher->length <= capacity && (!segments || segments->length <= 2 * capacity);
}

void gp_launch_enumeration_sort(gp_launcher *launcher) {
  const gp_kernel kernel = gp_kernel_for(launcher, GP_ENUMERATE);
  launcher->plan.spare = gp_launch_scratch(launcher, launcher->length * 4);
  gp_use_workspace(launcher, 0);
  gp_launch_blocks(launcher, &kernel,
                   gp_max(gp_divide_up(launcher->length, GP_ENUMERATED_BY_A_BLOCK), 1));
}
