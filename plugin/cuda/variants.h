// Which kernels an engine has on the GPU.
#pragma once

#include "cuda/tuning.h"

// The order in which an engine's variants are listed, if it has several.
enum {
  GP_RADIX_BLOCK,
  GP_RADIX_SORT_AT_ONCE,
  GP_RADIX_COUNT,
  GP_RADIX_PASSES,
  GP_RADIX_HUGE_PASSES,
  GP_BUCKET_SAMPLE, // these four are there if gp_can_bucket
  GP_BUCKET_COUNT,
  GP_BUCKET_DEAL,
  GP_BUCKET_FINISH,
};
enum { GP_RANK_ITEMS, GP_MERGE_SORT_AT_ONCE, GP_SORT_TILES, GP_SPLIT_MERGES, GP_MERGE_TILES };

// Lengths past which a radix sort takes several launches, and needs 64-bit
// offsets; and past which a comparison sort merges several runs at once.
enum {
  GP_RADIX_SMALL_LENGTH = 1 << 21,
  GP_RADIX_HUGE_LENGTH = (1 << 30) - 1,
  GP_MERGE_SMALL_LENGTH = 1 << 22,
};

bool gp_can_bucket(const gp_request *request);
// Each lists the variants, and gives how many there are. With 64-bit keys, the last of a radix sort
// mends ties.
int gp_radix_variants(const gp_request *request, int arch, gp_variant *variants);
int gp_merge_variants(const gp_request *request, int arch, gp_variant *variants);
int gp_cuda_variants(const gp_request *request, int arch, gp_variant *variants);
