// The tiled transpose: see kernels/cuda/algorithms/transpose.cuh.
#include "cuda/algorithms.h"

static void list_variants(const gp_request *request, int arch, gp_variant *variants) {
  (void)arch;
  const bool is_light =
      request->transpose.in->type->size <= 4 && gp_unrolled_items(request, 16) == 16;
  variants[GP_ONLY_VARIANT] = (gp_variant){.name = "transpose",
                                           .header = "algorithms/transpose.cuh",
                                           .threads = 256,
                                           .items_per_thread = is_light ? 16 : 4,
                                           .vector_items = 1,
                                           .min_blocks = 3};
}

static void launch(gp_launcher *launcher) {
  const gp_kernel kernel = gp_kernel_for(launcher, GP_ONLY_VARIANT);
  // A flat grid fills as little as a quarter of each square, and so has more of them.
  const int64_t squares = 4 * gp_tiles(launcher, &kernel);
  if (squares <= kernel.resident_blocks)
    gp_launch_blocks(launcher, &kernel, squares);
  else
    gp_launch_tiles(launcher, &kernel);
}

const gp_cuda_algorithm gp_cuda_transpose = {list_variants, launch};
