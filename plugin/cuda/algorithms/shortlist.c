// The first step of topk: see kernels/cuda/algorithms/shortlist.cuh.
#include "cuda/algorithms.h"

static const gp_tuning tuning = {.threads = 512, .bytes_per_thread = 128, .min_blocks = 2};

// The keys that a warp marks at a time.
enum { STRETCH = GP_WARP * GP_WARP };

static void list_variants(const gp_request *request, int arch, gp_variant *variants) {
  (void)arch;
  const gp_node *keys = request->shortlist.keys;
  int64_t items = 16;
  while (items > gp_affordable_items(request, keys, &tuning, items) && items > 1) items /= 2;
  gp_variant *list = &variants[GP_ONLY_VARIANT];
  *list = gp_shape_tile("shortlist", "algorithms/shortlist.cuh", &tuning, keys->type->size, items);
  list->tile_items = list->threads / GP_WARP * STRETCH;
}

static void launch(gp_launcher *launcher) {
  const gp_kernel kernel = gp_kernel_for(launcher, GP_ONLY_VARIANT);
  const int64_t blocks = kernel.resident_blocks;
  const int64_t mark_words = gp_divide_up(launcher->length, STRETCH) * GP_WARP;
  long long *scratch = gp_launch_scratch(launcher, 8 * (2 + blocks) + 4 * mark_words);
  if (!scratch) return;
  launcher->plan.shortlist =
      (gp_shortlist_plan){scratch, scratch + 2, (unsigned *)(scratch + 2 + blocks)};
  gp_use_workspace(launcher, 0);
  gp_launch_resident(launcher, &kernel);
}

const gp_cuda_algorithm gp_cuda_shortlist = {list_variants, launch};
