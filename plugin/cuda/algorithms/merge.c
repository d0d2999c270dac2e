// The merge-path merge: see kernels/cuda/algorithms/merge.cuh.
#include "cuda/algorithms/sorts.h"

static const gp_tuning narrow = {.threads = 256, .bytes_per_thread = 92, .min_blocks = 4};
static const gp_tuning wide = {.threads = 128, .bytes_per_thread = 188, .min_blocks = 4};

// With more waves of tiles than this, all splits are found in a phase of their own.
enum { MOST_SEARCHING_WAVES = 5 };

void gp_check_merge_tiles(const gp_launcher *launcher, int64_t tiles) {
  if (tiles > GP_MAX_BLOCKS / 32)
    gp_fail(launcher->context, GP_ARGUMENT, "%lld items are too many to merge",
            (long long)launcher->length);
}

void gp_prepare_merge_rounds(gp_launcher *launcher, const gp_kernel *kernel, int64_t tasks,
                             int slots) {
  gp_check_merge_tiles(launcher, tasks);
  if (tasks > (int64_t)MOST_SEARCHING_WAVES * kernel->resident_blocks)
    launcher->plan.merge.splits = gp_launch_scratch(launcher, tasks * slots * 8);
}

static void list_variants(const gp_request *request, int arch, gp_variant *variants) {
  (void)arch;
  const gp_node *in = request->merge.in;
  variants[GP_ONLY_VARIANT] = gp_merge_tile("merge", "algorithms/merge.cuh",
                                            in->type->size > 8 ? &wide : &narrow, request, in);
}

static void launch(gp_launcher *launcher) {
  const gp_kernel kernel = gp_kernel_for(launcher, GP_ONLY_VARIANT);
  gp_prepare_merge_rounds(launcher, &kernel, gp_tiles(launcher, &kernel), 1);
  gp_use_workspace(launcher, 0);
  gp_launch_resident(launcher, &kernel);
}

const gp_cuda_algorithm gp_cuda_merge = {list_variants, launch};
