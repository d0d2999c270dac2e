// The first item that passes: see kernels/cuda/algorithms/find.cuh.
#include "cuda/algorithms.h"

static const gp_tuning tuning = {.threads = 256, .bytes_per_thread = 64, .min_blocks = 4};

static void list_variants(const gp_request *request, int arch, gp_variant *variants) {
  (void)arch;
  const gp_node *in = request->find.in;
  variants[GP_ONLY_VARIANT] = gp_shape_tile("find", "algorithms/find.cuh", &tuning, in->type->size,
                                            gp_affordable_items(request, in, &tuning, 16));
}

static void launch(gp_launcher *launcher) {
  const gp_kernel kernel = gp_kernel_for(launcher, GP_ONLY_VARIANT);
  gp_use_workspace(launcher, 0);
  launcher->plan.reduce.answer = gp_answer_address(launcher);
  gp_launch_resident(launcher, &kernel);
}

const gp_cuda_algorithm gp_cuda_find = {list_variants, launch};
