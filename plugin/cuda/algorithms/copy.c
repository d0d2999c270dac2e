// Evaluating a view: see kernels/cuda/algorithms/copy.cuh.
#include "cuda/algorithms.h"

static const gp_tuning copying = {
    .threads = 256, .bytes_per_thread = 64, .vector_bytes = 16, .min_blocks = 4};

static void list_variants(const gp_request *request, int arch, gp_variant *variants) {
  (void)arch;
  const gp_node *in = request->copy.in;
  const gp_traffic read = gp_traffic_of(in), written = gp_traffic_of(request->copy.out);
  const int64_t widest = gp_max(gp_max(read.widest, written.widest), 1);
  gp_variant *copy = &variants[GP_ONLY_VARIANT];
  *copy = gp_shape_tile("copy", "algorithms/copy.cuh", &copying, widest,
                        gp_affordable_items(request, in, &copying, widest < 4 ? 32 : 16));
  if (in->type->size > 64) copy->min_blocks = 1;
  copy->shared_bytes = gp_coalescing_bytes(copy->threads, written.widest_coalesced);
}

static void launch(gp_launcher *launcher) {
  const gp_kernel kernel = gp_kernel_for(launcher, GP_ONLY_VARIANT);
  gp_launch_tiles(launcher, &kernel);
}

const gp_cuda_algorithm gp_cuda_copy = {list_variants, launch};
