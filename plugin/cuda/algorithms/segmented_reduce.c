// The merge-path segmented reduction: see kernels/cuda/algorithms/segmented_reduce.cuh.
#include "cuda/algorithms.h"

static const gp_tuning wide = {
    .threads = 256, .bytes_per_thread = 128, .vector_bytes = 32, .min_blocks = 2};
static const gp_tuning narrow = {
    .threads = 256, .bytes_per_thread = 64, .vector_bytes = 32, .min_blocks = 4, .look_back = 4};

enum { LARGEST_NARROW_ITEM = 32 };

static void list_variants(const gp_request *request, int arch, gp_variant *variants) {
  (void)arch;
  const gp_node *in = request->segmented_reduce.in;
  const gp_tuning *tuning = in->type->size > LARGEST_NARROW_ITEM ? &wide : &narrow;
  gp_variant *reduce = &variants[GP_ONLY_VARIANT];
  *reduce = gp_shape_tile("segmented_reduce", "algorithms/segmented_reduce.cuh", tuning,
                          in->type->size, gp_affordable_items(request, in, tuning, 32));
  if (in->type->size > 8) reduce->look_back = 1;
}

// As the path grows, first there are more blocks, then longer pieces, and then more blocks again,
// which even out a long reduction. Float sums depend on this, so it must not depend on the GPU.
static int64_t blocks_for(int64_t length, int64_t segments, int64_t item, int64_t warps) {
  enum { SHORT_PIECE = 256, LONG_PIECE = 4096, FEW_BLOCKS = 256, MOST_BLOCKS = 4096 };
  enum { SHORT_SEGMENT = 256, LONG_SEGMENT = 2048, MANY_BYTES = 16 << 20 };
  const int64_t steps = length + segments; // at least
  const int64_t shortest = SHORT_PIECE / (item > 16 ? 4 : 1);
  // Small items in long segments go so quickly that finding a piece would be much of its time.
  const bool is_quick = item <= 4 && length / LONG_SEGMENT >= segments;
  const int64_t longest = LONG_PIECE * (is_quick ? 4 : 1);
  // Twice the blocks keep more loads in flight, for short segments or items that outgrow the cache.
  const bool doubles = length / SHORT_SEGMENT < segments ||
                       (item <= LARGEST_NARROW_ITEM && length >= MANY_BYTES / item);
  const int64_t few = FEW_BLOCKS * (doubles ? 2 : 1);
  return gp_min(steps / (shortest * warps) + 1,
                gp_max(few, gp_min(steps / (longest * warps), MOST_BLOCKS)));
}

static void launch(gp_launcher *launcher) {
  const gp_kernel kernel = gp_kernel_for(launcher, GP_ONLY_VARIANT);
  const int64_t segments = launcher->request->segmented_reduce.out->length;
  const int64_t item = launcher->request->segmented_reduce.in->type->size;
  const int64_t warps = kernel.variant.threads / GP_WARP;
  const int64_t blocks = blocks_for(launcher->length, segments, item, warps);
  launcher->plan.segmented.pieces = blocks * warps;
  gp_use_workspace(launcher, blocks * warps * gp_status_bytes(item));
  gp_launch_blocks(launcher, &kernel, blocks);
}

const gp_cuda_algorithm gp_cuda_segmented_reduce = {list_variants, launch};
