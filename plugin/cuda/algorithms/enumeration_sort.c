// The enumeration sort: see kernels/cuda/sort/enumeration_sort.cuh.
#include "cuda/algorithms/sorts.h"

static const gp_tuning tuning = {.threads = 512, .bytes_per_thread = 64, .min_blocks = 1};

// Past this, the last block takes so long to move the items that the sample sort is quicker.
enum { MOST_BYTES = 168 * GP_KIB };

int gp_ranking_room(int64_t item_bytes, int arch) {
  return gp_shared_memory(arch) - (int)item_bytes * GP_RANKED_BY_A_BLOCK;
}

gp_variant gp_enumeration_variant(const gp_request *request, int arch) {
  const gp_node *in = request->merge_sort.in;
  gp_variant tile =
      gp_shape_tile("rank_items", "sort/enumeration_sort.cuh", &tuning, gp_register_bytes(in->type),
                    gp_affordable_items(request, in, &tuning, 16));
  tile.shared_bytes = (int)gp_min(gp_ranking_room(in->type->size, arch), MOST_BYTES);
  return tile;
}

// A block holds every item, and which of them goes to each place.
static int64_t shared_bytes(const gp_launcher *launcher) {
  const int64_t item = launcher->request->merge_sort.in->type->size;
  return gp_round_up(launcher->length * item, 4) + launcher->length * 4;
}

// Each block reads all the items and offsets, so they must be few, and so must the blocks.
bool gp_repays_enumeration(const gp_launcher *launcher, const gp_variant *variants) {
  const int64_t most = (int64_t)GP_RANKED_BY_A_BLOCK * launcher->gpu->multiprocessors;
  const gp_node *segments = launcher->request->merge_sort.segments;
  return launcher->length <= most && (!segments || segments->length <= most) &&
         shared_bytes(launcher) <= variants[GP_ENUMERATE].shared_bytes;
}

void gp_launch_ranking(gp_launcher *launcher, const gp_kernel *kernel, int64_t items) {
  // With fewer items to a block, its searches would be hardly shorter.
  enum { FEWEST_RANKED = 31 };
  const int64_t wanted = gp_min(items / FEWEST_RANKED + 1, launcher->gpu->multiprocessors);
  gp_launch_blocks(launcher, kernel, gp_max(wanted, gp_divide_up(items, GP_RANKED_BY_A_BLOCK)));
}

void gp_launch_enumeration_sort(gp_launcher *launcher) {
  gp_kernel kernel = gp_kernel_for(launcher, GP_ENUMERATE);
  kernel.variant.shared_bytes = (int)shared_bytes(launcher);
  launcher->plan.spare = gp_launch_scratch(launcher, launcher->length * 4);
  gp_use_workspace(launcher, 0);
  gp_launch_ranking(launcher, &kernel, launcher->length);
}
