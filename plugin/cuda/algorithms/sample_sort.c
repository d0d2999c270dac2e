// The sample sort: see kernels/cuda/sort/sample_sort.cuh.
#include "cuda/algorithms/sorts.h"
#include "os/machine.h"

static const char header[] = "sort/sample_sort.cuh";
static const gp_tuning ranking = {.threads = 1024, .bytes_per_thread = 64, .min_blocks = 1};

void gp_list_sample_sort(const gp_request *request, int arch, gp_variant *variants) {
  const gp_sort_sizes sizes = gp_sort_sizes_of(request);
  const gp_variant sort = gp_sorting_tile("sort_buckets", header, request, arch, 1);
  // The mean bucket is at most half of a tile, which few then outgrow.
  gp_variant split = sort;
  split.name = "split_tiles";
  split.items_per_thread = sort.items_per_thread / 2;
  split.shared_bytes =
      split.threads * (int)(split.threads / GP_WARP * 4 + split.items_per_thread * sizes.item +
                            gp_round_up(sizes.rank + 4, 8) + (sizes.rank % 16 ? 0 : 8)) +
      2 * GP_MAX_ALIGN;
  if (split.items_per_thread == 0 ||
      gp_max(split.shared_bytes, sort.shared_bytes) > gp_shared_memory(arch))
    return;

  // There is a thread for each bucket, and each block holds all the samples.
  gp_variant rank = gp_shape_tile("rank_samples", header, &ranking, 2 * sizes.rank,
                                  gp_unrolled_items(request, 8));
  rank.shared_bytes = (int)(sizes.rank * split.threads * GP_SAMPLES_A_BUCKET);
  while (rank.shared_bytes > gp_ranking_room(sizes.rank, arch)) rank.shared_bytes /= 2;
  variants[GP_RANK_SAMPLES] = rank;
  variants[GP_SPLIT_TILES] = split;
  variants[GP_SORT_BUCKETS] = sort;
}

static int64_t count_buckets(const gp_launcher *launcher, const gp_variant *split) {
  return gp_sample_buckets((unsigned)launcher->length, (unsigned)gp_tile_items(split));
}

bool gp_fits_sample_sort(const gp_launcher *launcher, const gp_variant *variants) {
  const gp_variant *split = &variants[GP_SPLIT_TILES];
  if (!split->name || launcher->length > gp_tile_items(split) * split->threads) return false;
  const int64_t samples = count_buckets(launcher, split) * GP_SAMPLES_A_BUCKET;
  return samples * gp_sort_sizes_of(launcher->request).rank <=
         variants[GP_RANK_SAMPLES].shared_bytes;
}

void gp_launch_sample_sort(gp_launcher *launcher) {
  const gp_kernel rank = gp_kernel_for(launcher, GP_RANK_SAMPLES);
  const gp_kernel split = gp_kernel_for(launcher, GP_SPLIT_TILES);
  const gp_kernel sort = gp_kernel_for(launcher, GP_SORT_BUCKETS);
  const int64_t buckets = count_buckets(launcher, &split.variant),
                tiles = gp_tiles(launcher, &split);
  gp_sample_plan *plan = &launcher->plan.sample;
  gp_use_spare(launcher);
  plan->disordered = gp_launch_scratch(launcher, (buckets + 1) * (4 + tiles * 2));
  if (gp_failed(launcher->context)) return;
  plan->splitters = plan->disordered + 1;
  plan->pieces = (unsigned short *)(plan->splitters + buckets);
  plan->tile_items = (unsigned)gp_tile_items(&split.variant);
  plan->seed = (unsigned)gp_nanoseconds();

  gp_launch_ranking(launcher, &rank, buckets * GP_SAMPLES_A_BUCKET);
  gp_launch_blocks(launcher, &split, tiles);
  gp_launch_blocks(launcher, &sort, buckets);
}
