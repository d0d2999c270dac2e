// The privatised histogram: see kernels/cuda/algorithms/histogram.cuh.
#include "cuda/algorithms.h"

static void list_variants(const gp_request *request, int arch, gp_variant *variants) {
  const gp_node *in = request->histogram.in;
  const int64_t item = in->type->size, most_items = item == 1 ? 64 : arch < 120 ? 8 : 4;
  gp_variant *count = &variants[GP_ONLY_VARIANT];
  *count = gp_counting_tile("histogram", "algorithms/histogram.cuh", item,
                            gp_affordable_items(request, in, &gp_counting, most_items), arch);
  if (arch >= 120 && item == 2) count->threads /= 2; // it needs over 64 registers there
}

static void launch(gp_launcher *launcher) {
  const gp_kernel kernel = gp_kernel_for(launcher, GP_ONLY_VARIANT);
  // Bytes are counted by value. Otherwise one more counter takes the items that are dropped.
  const bool are_bytes = launcher->request->histogram.in->type->size == 1;
  const int64_t counters = are_bytes ? 256 : launcher->request->histogram.bins + 1;
  const int log2 = gp_counter_copies_log2(launcher, &kernel, counters);
  launcher->plan.histogram.copies_log2 = log2;
  gp_launch_counting(launcher, &kernel, log2 < 0 ? 0 : counters << log2);
}

const gp_cuda_algorithm gp_cuda_histogram = {list_variants, launch};
