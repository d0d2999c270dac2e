// Binary searches: see kernels/cuda/algorithms/search.cuh.
#include "cuda/algorithms.h"

static const char header[] = "algorithms/search.cuh";
static const gp_tuning singly = {.threads = 128, .min_blocks = 1};
static const gp_tuning narrow = {.threads = 256, .bytes_per_thread = 32, .min_blocks = 6};
static const gp_tuning wide = {.threads = 256, .bytes_per_thread = 64, .min_blocks = 4};

enum { SINGLY, HUGE_SINGLY, TILED };
enum { FEWEST_TILED_NEEDLES = 1 << 19, LARGEST_TILED_ITEM = 32 };
// Needles that lie further apart would not repay filling the table.
enum { MOST_ITEMS_A_NEEDLE = 8 };
// A search halves it into steps that keep lanes on different banks.
enum { TABLE_BYTES = 0x5555 };

static int64_t item_bytes(const gp_request *request) {
  return gp_max(gp_max(request->search.sorted->type->size, request->search.needles->type->size), 4);
}

static void list_variants(const gp_request *request, int arch, gp_variant *variants) {
  (void)arch;
  variants[SINGLY] = variants[HUGE_SINGLY] = gp_shape_tile("search_singly", header, &singly, 1, 1);
  variants[HUGE_SINGLY].offset_bytes = 8;
  if (item_bytes(request) > LARGEST_TILED_ITEM) return;
  const gp_tuning *tiled = item_bytes(request) > 4 ? &wide : &narrow;
  variants[TILED] = gp_shape_tile("search", header, tiled, item_bytes(request),
                                  gp_affordable_items(request, request->search.needles, tiled, 16));
  variants[TILED].shared_bytes = TABLE_BYTES;
}

static void launch(gp_launcher *launcher) {
  const gp_request *request = launcher->request;
  const bool is_tiled = launcher->length >= FEWEST_TILED_NEEDLES &&
                        request->search.sorted->length / MOST_ITEMS_A_NEEDLE <= launcher->length &&
                        item_bytes(request) <= LARGEST_TILED_ITEM &&
                        request->search.sorted->length <= INT32_MAX;
  const bool is_huge = request->search.sorted->length > UINT32_MAX;
  const gp_kernel kernel = gp_kernel_for(launcher, is_tiled  ? TILED
                                                   : is_huge ? HUGE_SINGLY
                                                             : SINGLY);
  if (is_tiled)
    gp_launch_resident(launcher, &kernel);
  else
    gp_launch_tiles(launcher, &kernel);
}

const gp_cuda_algorithm gp_cuda_search = {list_variants, launch};
