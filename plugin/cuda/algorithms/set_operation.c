// Set operations along the balanced path: see kernels/cuda/algorithms/set_operation.cuh.
#include "cuda/algorithms/sorts.h"

static const gp_tuning tuning = {
    .threads = 256, .bytes_per_thread = 92, .min_blocks = 4, .look_back = 4};

static void list_variants(const gp_request *request, int arch, gp_variant *variants) {
  (void)arch;
  gp_variant *tile = &variants[GP_ONLY_VARIANT];
  *tile = gp_merge_tile("set_operation", "algorithms/set_operation.cuh", &tuning, request,
                        request->set_operation.in);
  tile->tile_items = (int)gp_tile_items(tile) - 1;
}

static void launch(gp_launcher *launcher) {
  const gp_kernel kernel = gp_kernel_for(launcher, GP_ONLY_VARIANT);
  // A split is two words, and the last tile's end has one too.
  gp_prepare_merge_rounds(launcher, &kernel, gp_tiles(launcher, &kernel) + 1, 2);
  gp_launch_looking_back(launcher, &kernel, sizeof(int64_t));
}

const gp_cuda_algorithm gp_cuda_set_operation = {list_variants, launch};
