// The privatised histogram: see kernels/cuda/algorithms/histogram.cuh.
#include "cuda/algorithms.h"

static void list_variants(const gp_request *request, int arch, gp_variant *variants) {
  const gp_node *in = request->histogram.in;
  const int64_t item = in->type->size;
  // Finding a float's bin takes more registers.
  const int64_t most_items = item == 1 ? 64 : arch >= 120 ? 4 : gp_is_integer(in->type) ? 16 : 8;
  gp_variant *count = &variants[GP_ONLY_VARIANT];
  *count = gp_counting_tile("histogram", "algorithms/histogram.cuh", item,
                            gp_affordable_items(request, in, &gp_counting, most_items), arch);
  if (arch >= 120 && item == 2) count->threads /= 2; // it needs over 64 registers there
}

static void launch(gp_launcher *launcher) {
  enum { MOST_SLICES = 4 };
  const gp_request *request = launcher->request;
  const gp_kernel kernel = gp_kernel_for(launcher, GP_ONLY_VARIANT);
  const int64_t bins = request->histogram.bins,
                room = gp_max(kernel.variant.shared_bytes / 4 - 1, 1);
  const bool are_bytes = request->histogram.in->type->size == 1;
  const int64_t slices = are_bytes || bins > MOST_SLICES * room ? 1 : gp_divide_up(bins, room);
  // Bytes are counted by value. Otherwise one more counter takes the items that are dropped.
  const int64_t counters = are_bytes ? 256 : gp_divide_up(bins, slices) + 1;
  const int log2 = gp_counter_copies_log2(launcher, &kernel, counters);
  launcher->plan.histogram = (gp_histogram_plan){log2, (unsigned)slices};
  gp_use_workspace(launcher, 0);
  if (bins > GP_WORKSPACE_COUNTS)
    gp_zero(launcher->context, &launcher->gpu->device, gp_address(request->histogram.out),
            8 * bins);
  gp_launch_counting(launcher, &kernel, log2 < 0 ? 0 : counters << log2, (int)slices);
}

const gp_cuda_algorithm gp_cuda_histogram = {list_variants, launch};
