// The scan with decoupled look-back: see kernels/cuda/algorithms/scan.cuh.
#include "cuda/algorithms.h"

static const gp_tuning narrow = {
    .threads = 512, .bytes_per_thread = 112, .vector_bytes = 16, .min_blocks = 3, .look_back = 2};
static const gp_tuning wide = {
    .threads = 512, .bytes_per_thread = 176, .vector_bytes = 16, .min_blocks = 2, .look_back = 2};
// Finding the heads makes warps wait, which more blocks hide.
static const gp_tuning of_segments = {
    .threads = 256, .bytes_per_thread = 144, .vector_bytes = 16, .min_blocks = 4, .look_back = 2};
// Large structs need more registers than so many threads could have.
static const gp_tuning of_structs = {
    .threads = 256, .bytes_per_thread = 384, .vector_bytes = 16, .min_blocks = 2, .look_back = 2};

static void list_variants(const gp_request *request, int arch, gp_variant *variants) {
  const gp_node *in = request->scan.in;
  const int64_t item = in->type->size, head_bytes = request->scan.segmented;
  const gp_tuning *tuning = request->scan.has_segments && item <= 8         ? &of_segments
                            : item > (request->scan.has_segments ? 12 : 16) ? &of_structs
                            : item > 8 || head_bytes                        ? &wide
                                                                            : &narrow;
  // Narrow items pass so quickly that the look-back would limit them: it takes a window of tiles at
  // a time.
  const bool is_quick = item <= (request->scan.has_segments ? 2 : 1);
  const int64_t most_items =
      gp_affordable_items(request, in, tuning, head_bytes && !is_quick ? 36 : 64);
  gp_variant *scan = &variants[GP_ONLY_VARIANT];
  *scan = gp_staged_tile(gp_shape_tile("scan", "algorithms/scan.cuh", tuning, item, most_items),
                         item + head_bytes, arch);
  if (is_quick && request->scan.has_segments) scan->look_back *= 2;
}

static void launch(gp_launcher *launcher) {
  const gp_type *type = launcher->request->scan.in->type;
  const gp_kernel kernel = gp_staged_kernel(launcher, GP_ONLY_VARIANT);
  gp_launch_looking_back(launcher, &kernel,
                         launcher->request->scan.segmented ? gp_run_total_bytes(type) : type->size);
}

const gp_cuda_algorithm gp_cuda_scan = {list_variants, launch};
