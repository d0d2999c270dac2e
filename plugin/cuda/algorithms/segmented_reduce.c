// The merge-path segmented reduction: see kernels/cuda/algorithms/segmented_reduce.cuh.
#include "cuda/algorithms.h"

static const gp_tuning wide = {
    .threads = 256, .bytes_per_thread = 128, .vector_bytes = 32, .min_blocks = 2};
static const gp_tuning narrow = {
    .threads = 256, .bytes_per_thread = 64, .vector_bytes = 32, .min_blocks = 4, .look_back = 4};

// A warp takes at least SHORT_PIECE steps of the path, or a quarter of that with large structs.
// Once there are FEW_BLOCKS, pieces grow to LONG_PIECE before there are more blocks, which then
// even out a long reduction. Short segments get twice the blocks, as they keep fewer loads in
// flight.
enum { SHORT_PIECE = 256, LONG_PIECE = 4096, FEW_BLOCKS = 256, MOST_BLOCKS = 4096 };
enum { SHORT_SEGMENT = 256 };

static void list_variants(const gp_request *request, int arch, gp_variant *variants) {
  (void)arch;
  const gp_node *in = request->segmented_reduce.in;
  const gp_tuning *tuning = in->type->size > 32 ? &wide : &narrow;
  gp_variant *reduce = &variants[GP_ONLY_VARIANT];
  *reduce = gp_shape_tile("segmented_reduce", "algorithms/segmented_reduce.cuh", tuning,
                          in->type->size, gp_affordable_items(request, in, tuning, 32));
  if (in->type->size > 8) reduce->look_back = 1;
}

static void launch(gp_launcher *launcher) {
  const gp_kernel kernel = gp_kernel_for(launcher, GP_ONLY_VARIANT);
  const int64_t segments = launcher->request->segmented_reduce.out->length;
  const int64_t steps = launcher->length + segments; // at least
  const int64_t few = FEW_BLOCKS * (launcher->length / SHORT_SEGMENT < segments ? 2 : 1);
  const int64_t item = launcher->request->segmented_reduce.in->type->size;
  const int64_t warps = kernel.variant.threads / GP_WARP;
  const int64_t blocks = gp_min(steps / (SHORT_PIECE / (item > 16 ? 4 : 1) * warps) + 1,
                                gp_max(few, gp_min(steps / (LONG_PIECE * warps), MOST_BLOCKS)));
  launcher->plan.segmented.pieces = blocks * warps;
  gp_use_workspace(launcher, blocks * warps * gp_status_bytes(item));
  gp_launch_blocks(launcher, &kernel, blocks);
}

const gp_cuda_algorithm gp_cuda_segmented_reduce = {list_variants, launch};
