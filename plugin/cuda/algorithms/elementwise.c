// Element-wise work: see kernels/cuda/algorithms/elementwise.cuh.
#include "cuda/algorithms.h"

static const char header[] = "algorithms/elementwise.cuh";
static const gp_tuning copying = {
    .threads = 256, .bytes_per_thread = 64, .vector_bytes = 16, .min_blocks = 4};
static const gp_tuning running_statements = {.threads = 256, .min_blocks = 1};

static void list_copy(const gp_request *request, int arch, gp_variant *variants) {
  (void)arch;
  const gp_node *in = request->copy.in;
  variants[GP_ONLY_VARIANT] = gp_shape_tile("copy", header, &copying, in->type->size,
                                            gp_affordable_items(request, in, &copying, 16));
}

static void list_each(const gp_request *request, int arch, gp_variant *variants) {
  (void)request, (void)arch;
  variants[GP_ONLY_VARIANT] = gp_shape_tile("each", header, &running_statements, 1, 1);
}

static void launch(gp_launcher *launcher) {
  const gp_kernel kernel = gp_kernel_for(launcher, GP_ONLY_VARIANT);
  // A count may be far below the bound, so blocks are not started for every tile of that.
  const int64_t most = launcher->request->over->count ? 4 * kernel.resident_blocks : GP_MAX_BLOCKS;
  gp_launch_blocks(launcher, &kernel, gp_min(gp_tiles(launcher, &kernel), most));
}

const gp_cuda_algorithm gp_cuda_copy = {list_copy, launch}, gp_cuda_each = {list_each, launch};
