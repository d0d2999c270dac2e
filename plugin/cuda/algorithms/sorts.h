// What the files of the sorts share. A sort picks its path by the bound, and compiles only that
// path's kernels.
#pragma once

#include "cuda/algorithms.h"

// The variants of the radix sort.
enum {
  GP_BLOCK_RADIX,
  GP_SHORT_ONESWEEP,
  GP_COUNT_DIGITS,
  GP_ONESWEEP,
  GP_HUGE_ONESWEEP,
  GP_BUCKET_SAMPLE,
  GP_BUCKET_COUNT,
  GP_BUCKET_SCATTER,
  GP_BUCKET_FINISH,
  GP_MEND_TIES,
};

// The variants of the merge sort.
enum { GP_ENUMERATE, GP_MERGE_IN_PAIRS, GP_SORT_TILES, GP_SPLIT_MERGES, GP_MERGE_TILES };

// bucket_sort.c, which the radix sort tries before its own passes.
typedef struct gp_bucket_kernels {
  gp_kernel sample, count, scatter, finish;
  int64_t most_buckets; // 0 if buckets are not worth trying
} gp_bucket_kernels;

void gp_list_bucket_sort(const gp_request *request, int arch, gp_variant *variants);
gp_bucket_kernels gp_prepare_bucket_sort(gp_launcher *launcher, const gp_variant *variants);
void gp_launch_bucket_sort(gp_launcher *launcher, const gp_bucket_kernels *kernels);

// enumeration_sort.c and multiway_merge.c, which the merge sort takes for few items and for many.
gp_variant gp_enumeration_variant(const gp_request *request, int arch);
bool gp_repays_enumeration(const gp_launcher *launcher);
void gp_launch_enumeration_sort(gp_launcher *launcher);
void gp_list_multiway_merge(const gp_request *request, gp_variant *variants);
void gp_launch_multiway_merge(gp_launcher *launcher);

// merge.c
extern const gp_tuning gp_merging;
// Fails if one launch could not count the tasks of all its rounds in 32 bits.
void gp_check_merge_tiles(const gp_launcher *launcher, int64_t tiles);
// For a kernel that merges in pairs, and has at most `tasks` to a phase.
void gp_launch_merge_rounds(gp_launcher *launcher, const gp_kernel *kernel, int64_t tasks);
