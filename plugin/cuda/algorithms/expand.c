// The load-balancing search: see kernels/cuda/algorithms/expand.cuh.
#include "cuda/algorithms.h"

static const gp_tuning tuning = {.threads = 256, .bytes_per_thread = 32, .min_blocks = 4};

static void list_variants(const gp_request *request, int arch, gp_variant *variants) {
  (void)arch;
  variants[GP_ONLY_VARIANT] = gp_shape_tile("expand", "algorithms/expand.cuh", &tuning,
                                            sizeof(int64_t), gp_unrolled_items(request, 4));
}

static void launch(gp_launcher *launcher) {
  const gp_kernel kernel = gp_kernel_for(launcher, GP_ONLY_VARIANT);
  const int64_t steps = launcher->length + launcher->request->expand.capacity;
  const int64_t wanted =
      gp_divide_up(steps + 1, (int64_t)tuning.threads / GP_WARP * GP_EXPAND_GROUP);
  gp_launch_blocks(launcher, &kernel, gp_min(wanted, kernel.resident_blocks));
}

const gp_cuda_algorithm gp_cuda_expand = {list_variants, launch};
