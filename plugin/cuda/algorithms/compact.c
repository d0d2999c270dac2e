// Stream compaction: see kernels/cuda/algorithms/compact.cuh and compact_by_gather.cuh.
#include "cuda/algorithms.h"

static const gp_tuning tuning = {
    .threads = 512, .bytes_per_thread = 144, .vector_bytes = 16, .min_blocks = 2, .look_back = 2};

static void list_variants(const gp_request *request, int arch, gp_variant *variants) {
  const gp_node *in = request->compact.in;
  const int64_t item = in->type->size, most_items = gp_affordable_items(request, in, &tuning, 64);
  // Of flags and items, only the flags need be read at first.
  const bool has_flags = in->type->kind == GP_PAIR && request->compact.predicates > 0;
  const bool is_staged = !has_flags && item <= 8 && (item & (item - 1)) == 0;
  variants[GP_ONLY_VARIANT] =
      is_staged ? gp_staged_tile(
                      gp_shape_tile("compact", "algorithms/compact.cuh", &tuning, item, most_items),
                      item, arch)
                : gp_picking_tile("compact_by_gather", "algorithms/compact_by_gather.cuh", request,
                                  in, request->compact.out0);
}

static void launch(gp_launcher *launcher) {
  gp_launch_looking_back(launcher, GP_ONLY_VARIANT, 8 * launcher->request->compact.parts);
}

const gp_cuda_algorithm gp_cuda_compact = {list_variants, launch};
