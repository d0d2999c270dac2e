// What the files of the sorts share. The host picks a path by the bound and the number of segments,
// and compiles only that path's kernels. Within the path for many numbers, the device picks by the
// keys and the count.
#pragma once

#include "cuda/algorithms.h"

// The variants of both sorts. Those from GP_FIRST_OWN on are each sort's own. A path's kernels
// start to compile in this order, so its slowest come first.
enum {
  GP_SORT_BUCKETS,
  GP_SPLIT_TILES,
  GP_RANK_SAMPLES,
  GP_SORT_WINDOWS,
  GP_SORT_TINY_WINDOWS,
  GP_CUT_AND_SORT_WINDOWS,
  GP_MERGE_CHUNKS,
  GP_RADIX_CHUNKS,
  GP_HUGE_RADIX_CHUNKS,
  GP_CUT_SEGMENTS,
  GP_FIRST_OWN
};

// Of the radix sort. Buckets are finished by blocks of several sizes.
enum {
  GP_SHORT_ONESWEEP = GP_FIRST_OWN,
  GP_COUNTED_SORT,
  GP_BARE_FINISH,
  GP_LARGE_BARE_FINISH,
  GP_HUGE_BARE_FINISH,
  GP_ONESWEEP,
  GP_HUGE_ONESWEEP,
  GP_BUCKET_PLAN,
  GP_SMALL_ONESWEEP,
  GP_BUCKET_FINISH,
  GP_LARGE_BUCKET_FINISH,
  GP_BARE_SCATTER,
  GP_ONESWEEP_PLAN,
};
_Static_assert((int)GP_ONESWEEP_PLAN < (int)GP_MAX_VARIANTS, "no room for the last variant");

// Of the comparison sort.
enum {
  GP_ENUMERATE = GP_FIRST_OWN,
  GP_SORT_TILES,
  GP_SORT_DOUBLE_TILES,
  GP_SPLIT_MERGES,
  GP_MERGE_TILES
};

// tile_sort.c: the items of either sort, and a tile that sorts them on chip.
typedef struct gp_sort_sizes {
  int64_t item, rank; // as kernels/cuda/sort/items.cuh has them
} gp_sort_sizes;

gp_sort_sizes gp_sort_sizes_of(const gp_request *request);
const gp_node *gp_sort_segments(const gp_request *request);
// `scale` multiplies the threads of a tile of numbers. Gives no variant if there is no room.
gp_variant gp_sorting_tile(const char *name, const char *header, const gp_request *request,
                           int arch, int scale);
void gp_use_spare(gp_launcher *launcher);

// radix_sort.c: the shared memory of a tile that sorts by a digit (tile/radix.cuh).
int gp_radix_tile_bytes(const gp_request *request, const gp_variant *tile);

// sample_sort.c
void gp_list_sample_sort(const gp_request *request, int arch, gp_variant *variants);
bool gp_fits_sample_sort(const gp_launcher *launcher, const gp_variant *variants);
void gp_launch_sample_sort(gp_launcher *launcher);

// segmented_sort.c
void gp_list_segmented_sort(const gp_request *request, int arch, gp_variant *variants);
void gp_launch_segmented_sort(gp_launcher *launcher, const gp_variant *variants);

// bucket_sort.c, which the radix sort tries before its own passes.
typedef struct gp_bucket_kernels {
  gp_kernel plan, finish, bare_scatter, bare_finish;
  int64_t most_buckets; // 0 if buckets are not worth trying
  int64_t shared_words; // for the plan
} gp_bucket_kernels;

void gp_list_bucket_sort(const gp_request *request, int arch, gp_variant *variants);
gp_bucket_kernels gp_prepare_bucket_sort(gp_launcher *launcher, const gp_variant *variants);
// These come before the passes, and after them.
void gp_launch_bucket_plan(gp_launcher *launcher, const gp_bucket_kernels *kernels);
void gp_launch_bucket_sort(gp_launcher *launcher, const gp_bucket_kernels *kernels);

// enumeration_sort.c, for few items with `less`.
gp_variant gp_enumeration_variant(const gp_request *request, int arch);
bool gp_repays_enumeration(const gp_launcher *launcher, const gp_variant *variants);
void gp_launch_enumeration_sort(gp_launcher *launcher);
// For kernels whose blocks each find the places of a few of all the items (tile/ranking.cuh). The
// room is the shared memory that is left for those.
int gp_ranking_room(int64_t item_bytes, int arch);
void gp_launch_ranking(gp_launcher *launcher, const gp_kernel *kernel, int64_t items);

// multiway_merge.c, for many.
void gp_list_multiway_merge(const gp_request *request, gp_variant *variants);
void gp_launch_multiway_merge(gp_launcher *launcher);

// merge.c
// Fails if one launch could not count the tasks of all its rounds in 32 bits.
void gp_check_merge_tiles(const gp_launcher *launcher, int64_t tiles);
// For a kernel that merges in pairs, with `slots` tiles to each of its `tasks`.
void gp_prepare_merge_rounds(gp_launcher *launcher, const gp_kernel *kernel, int64_t tasks,
                             int slots);
