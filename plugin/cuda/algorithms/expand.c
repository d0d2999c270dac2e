// Repeating offsets by their counts: see kernels/cuda/algorithms/expand.cuh.
#include "cuda/algorithms.h"

static const gp_tuning tuning = {
    .threads = 512, .bytes_per_thread = 112, .vector_bytes = 16, .min_blocks = 2, .look_back = 2};

enum { EXPAND, EXPAND_PIECES };

static void list_variants(const gp_request *request, int arch, gp_variant *variants) {
  const gp_node *counts = request->expand.counts;
  const int64_t word = gp_max(counts->type->size, 4);
  const int64_t most_items = gp_affordable_items(request, counts, &tuning, 32);
  // Beside each count there is room for a mark.
  variants[EXPAND] = variants[EXPAND_PIECES] = gp_staged_tile(
      gp_shape_tile("expand", "algorithms/expand.cuh", &tuning, word, most_items), word + 2, arch);
  variants[EXPAND_PIECES].name = "expand_pieces";
}

static void launch(gp_launcher *launcher) {
  const gp_kernel expand = gp_staged_kernel(launcher, EXPAND);
  const gp_kernel rest = gp_kernel_for(launcher, EXPAND_PIECES);
  const int64_t groups = gp_tiles(launcher, &expand) * (expand.variant.threads / GP_WARP);
  const int64_t pieces = gp_divide_up(launcher->request->expand.capacity, GP_LONGEST_PIECE);
  launcher->plan.expand.ends = gp_launch_scratch(launcher, groups * 8);
  gp_launch_looking_back(launcher, &expand, sizeof(int64_t));
  if (pieces > 0) gp_launch_blocks(launcher, &rest, gp_min(pieces, rest.resident_blocks));
}

const gp_cuda_algorithm gp_cuda_expand = {list_variants, launch};
