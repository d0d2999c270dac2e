// Which kernels an engine has on the GPU, and the shape of their tiles.
#pragma once

#include "core/device.h"

// The order in which an engine's variants are listed, if it has several.
enum { GP_OPEN_SEGMENTS, GP_CLOSE_SEGMENTS };
enum {
  GP_RADIX_BLOCK,
  GP_RADIX_COUNT,
  GP_RADIX_SMALL_PASS,
  GP_RADIX_PASS,
  GP_RADIX_HUGE_PASS,
  GP_RADIX_TIES
};
enum { GP_SPLIT_MERGES, GP_MERGE_TILES, GP_SORT_TILES };

// Lengths at which a radix sort may skip low digits, takes larger tiles, and needs 64-bit offsets.
enum {
  GP_RADIX_SKIPPING_LENGTH = 1 << 17,
  GP_RADIX_SMALL_LENGTH = 1 << 21,
  GP_RADIX_HUGE_LENGTH = 1 << 30
};

int gp_cuda_variants(const gp_request *request, int arch, gp_variant *variants);

static inline int64_t gp_tile_items(const gp_variant *variant) {
  return (int64_t)variant->threads * variant->rows * variant->run;
}
