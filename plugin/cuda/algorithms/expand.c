// The load-balancing search: see kernels/cuda/algorithms/expand.cuh.
#include "cuda/algorithms.h"

static const gp_tuning tuning = {
    .threads = 512, .bytes_per_thread = 144, .vector_bytes = 16, .min_blocks = 2, .look_back = 2};

// Each step with words of 64 bits, and then with those of 32.
enum { EXPAND, EXPAND_PIECES, NARROW };

static bool has_narrow_counts(const gp_request *request) {
  return request->expand.counts->type->size <= 4;
}

static void list_steps(const gp_request *request, int arch, int word_bytes, gp_variant *steps) {
  const int64_t most_items = gp_affordable_items(request, request->expand.counts, &tuning, 64);
  gp_variant tile = gp_staged_tile(
      gp_shape_tile("expand", "algorithms/expand.cuh", &tuning, word_bytes, most_items), word_bytes,
      arch);
  tile.offset_bytes = word_bytes;
  steps[EXPAND] = steps[EXPAND_PIECES] = tile;
  steps[EXPAND_PIECES].name = "expand_pieces";
}

static void list_variants(const gp_request *request, int arch, gp_variant *variants) {
  list_steps(request, arch, 8, variants);
  if (has_narrow_counts(request)) list_steps(request, arch, 4, variants + NARROW);
}

static void launch(gp_launcher *launcher) {
  const int64_t capacity = launcher->request->expand.capacity, pieces = capacity / GP_EXPAND_PIECE;
  const int first = has_narrow_counts(launcher->request) && capacity < UINT32_MAX ? NARROW : 0;
  const gp_kernel expand = gp_kernel_for(launcher, first + EXPAND);
  const gp_kernel rest = gp_kernel_for(launcher, first + EXPAND_PIECES);
  const int64_t groups = gp_tiles(launcher, &expand) * (expand.variant.threads / GP_WARP);
  launcher->plan.expand.ends = gp_launch_scratch(launcher, groups * 8);
  gp_launch_looking_back(launcher, first + EXPAND, sizeof(int64_t));
  if (pieces > 0) gp_launch_blocks(launcher, &rest, gp_min(pieces, rest.resident_blocks));
}

const gp_cuda_algorithm gp_cuda_expand = {list_variants, launch};
