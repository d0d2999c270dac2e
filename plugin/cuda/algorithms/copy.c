// Evaluating a view: see kernels/cuda/algorithms/copy.cuh.
#include "cuda/algorithms.h"

#include "expr/cost.h"

enum { IN_TILES, SPREAD };

static const gp_tuning copying = {
    .threads = 256, .bytes_per_thread = 64, .vector_bytes = 16, .min_blocks = 4};

static bool may_be_slow(const gp_request *request) {
  return gp_may_be_slow(request->copy.in) || gp_may_be_slow(request->copy.out);
}

static void list_variants(const gp_request *request, int arch, gp_variant *variants) {
  (void)arch;
  const gp_node *in = request->copy.in;
  const gp_traffic read = gp_traffic_of(in), written = gp_traffic_of(request->copy.out);
  const int64_t widest = gp_max(gp_max(read.widest, written.widest), 1);
  gp_variant *copy = &variants[IN_TILES];
  *copy = gp_shape_tile("copy", "algorithms/copy.cuh", &copying, widest,
                        gp_affordable_items(request, in, &copying, widest < 4 ? 32 : 16));
  if (in->type->size > 64) copy->min_blocks = 1;
  copy->shared_bytes = gp_coalescing_bytes(copy->threads, written.widest_coalesced);
  if (may_be_slow(request)) variants[SPREAD] = gp_spread_tile(*copy);
}

static void launch(gp_launcher *launcher) {
  const bool is_spread = launcher->length <= GP_LONGEST_SPREAD && may_be_slow(launcher->request);
  const gp_kernel kernel = gp_kernel_for(launcher, is_spread ? SPREAD : IN_TILES);
  gp_launch_tiles(launcher, &kernel);
}

const gp_cuda_algorithm gp_cuda_copy = {list_variants, launch};
