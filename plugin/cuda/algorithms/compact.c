// Stream compaction: see kernels/cuda/algorithms/compact.cuh and compact_by_gather.cuh.
#include "cuda/algorithms.h"

static const gp_tuning tuning = {
    .threads = 512, .bytes_per_thread = 144, .vector_bytes = 16, .min_blocks = 2, .look_back = 2};

static bool is_staged(const gp_request *request) {
  const int64_t size = request->compact.in->type->size;
  return !request->compact.has_pairs && size <= 8 && (size & (size - 1)) == 0;
}

// What decides whether an item is kept: of pairs, only the keys or the flags.
static const gp_node *judged_part(const gp_request *request) {
  const gp_node *in = request->compact.in;
  if (!request->compact.has_pairs) return in;
  const gp_node *column = in->children[request->compact.predicates > 0];
  return column->children[0];
}

static void list_variants(const gp_request *request, int arch, gp_variant *variants) {
  const gp_node *in = request->compact.in;
  const int64_t item = in->type->size;
  // Each part's marks take registers from the items.
  const int64_t most_items = gp_affordable_items(
      request, in, &tuning, request->compact.parts > 1 && item > 2 ? 128 / item : 64);
  variants[GP_ONLY_VARIANT] =
      is_staged(request)
          ? gp_staged_tile(
                gp_shape_tile("compact", "algorithms/compact.cuh", &tuning, item, most_items), item,
                arch)
          : gp_picking_tile("compact_by_gather", "algorithms/compact_by_gather.cuh", request, in,
                            judged_part(request), request->compact.out0, arch);
}

static void launch(gp_launcher *launcher) {
  const gp_kernel kernel = is_staged(launcher->request)
                               ? gp_staged_kernel(launcher, GP_ONLY_VARIANT)
                               : gp_picking_kernel(launcher, GP_ONLY_VARIANT);
  gp_launch_looking_back(launcher, &kernel, 8 * launcher->request->compact.parts);
}

const gp_cuda_algorithm gp_cuda_compact = {list_variants, launch};
