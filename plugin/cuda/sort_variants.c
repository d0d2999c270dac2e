#include "cuda/variants.h"

#include "cuda/plan.h"

static int merge_tile_bytes(const gp_variant *tile, int64_t item) {
  return (int)((gp_tile_items(tile) + tile->rows + 1) * item + (int64_t)4 * tile->threads +
               GP_MAX_ALIGN);
}

bool gp_can_bucket(const gp_request *request) {
  return !gp_request_number(request, "has_values") &&
         gp_request_node(request, "keys")->type->size >= 4;
}

static void bucket_variants(int64_t key, int arch, gp_variant *variants) {
  gp_variant *deal = &variants[GP_BUCKET_DEAL], *finish = &variants[GP_BUCKET_FINISH];
  variants[GP_BUCKET_SAMPLE] =
      gp_shape_tile("bucket_sample", "bucket_plan.cuh", &gp_tunings.sampling, 8, 16);
  variants[GP_BUCKET_COUNT] = gp_tally_tile(
      gp_shape_tile("bucket_count", "bucket_plan.cuh", &gp_tunings.tallying, key, 16), arch);
  *deal = gp_shape_tile("bucket_deal", "bucket_sort.cuh",
                        key == 8 ? &gp_tunings.dealing_wide : &gp_tunings.dealing, key + 4, 40);
  if (arch != 90)
    deal->threads = 512, deal->rows = deal->rows * 7 / 8; // other code needs more registers
  *finish = gp_shape_tile("bucket_finish", "bucket_sort.cuh",
                          key == 8 ? &gp_tunings.finishing_wide : &gp_tunings.finishing, key, 31);
  while (merge_tile_bytes(finish, key) + 32 * finish->threads > gp_shared_memory(arch))
    finish->threads /= 2;
  deal->shared_bytes = (int)(gp_tile_items(deal) * key);
  finish->shared_bytes = merge_tile_bytes(finish, key);
}

static gp_variant radix_tile(const char *name, const gp_tuning *from, int64_t in_registers,
                             int64_t most_items, int64_t item_bytes) {
  gp_variant tile = gp_shape_tile(name, "radix.cuh", from, in_registers, most_items);
  tile.shared_bytes =
      (int)(tile.threads / 32 * GP_RADIX * 4 + gp_tile_items(&tile) * item_bytes + 64);
  return tile;
}

int gp_radix_variants(const gp_request *request, int arch, gp_variant *variants) {
  const gp_type *key_type = gp_request_node(request, "keys")->type;
  const gp_type *value_type =
      gp_request_number(request, "has_values") ? gp_request_node(request, "values")->type : NULL;
  const int64_t key = key_type->size, item = key + (value_type ? value_type->size : 0);
  const int64_t in_registers =
      gp_register_bytes(key_type) + (value_type ? gp_register_bytes(value_type) : 0);
  gp_tuning large = in_registers > 4 ? gp_tunings.radix_wide : gp_tunings.radix_narrow;
  // Other code needs more registers, and most for the ranks of 16-bit floats.
  if (arch != 90) large.bytes = (int)gp_min(large.bytes, key == 2 && arch / 10 == 10 ? 176 : 208);
  if (gp_shared_memory(arch) < 200 * GP_KIB) {
    large.threads /= 2;
    large.bytes = (int)gp_min(large.bytes, (gp_shared_memory(arch) - 10 * GP_KIB) / large.threads);
  }

  variants[GP_RADIX_BLOCK] =
      radix_tile("radix_block", &gp_tunings.radix_block, in_registers, 8, item);
  variants[GP_RADIX_SORT_AT_ONCE] =
      radix_tile("radix_sort", &gp_tunings.radix_small, in_registers, 12, item);
  variants[GP_RADIX_COUNT] =
      gp_tally_tile(gp_shape_tile("radix_count", "radix.cuh", &gp_tunings.tallying, key, 16), arch);
  variants[GP_RADIX_PASSES] = radix_tile("radix_passes", &large, in_registers, 40, item);
  variants[GP_RADIX_HUGE_PASSES] = variants[GP_RADIX_PASSES];
  variants[GP_RADIX_HUGE_PASSES].offset_bytes = 8;
  int count = GP_BUCKET_SAMPLE;
  if (gp_can_bucket(request)) {
    bucket_variants(key, arch, variants);
    count = GP_BUCKET_FINISH + 1;
  }
  if (key == 8)
    variants[count++] = gp_shape_tile("radix_ties", "radix.cuh", &gp_tunings.radix_ties, key, 8);
  return count;
}

static gp_variant merge_tile(const gp_request *request, const char *name, const char *header,
                             const gp_tuning *from, int64_t item) {
  gp_variant tile = gp_view_tile(request, name, header, from, gp_round_up(item, 4), 31);
  tile.rows = (tile.rows - 1) | 1;
  while (tile.threads > 32 && gp_tile_items(&tile) * item > (int64_t)48 * GP_KIB) tile.threads /= 2;
  tile.shared_bytes = merge_tile_bytes(&tile, item);
  return tile;
}

int gp_merge_variants(const gp_request *request, int arch, gp_variant *variants) {
  const int64_t item = gp_request_node(request, "in")->type->size;
  if (request->engine == GP_MERGE) {
    variants[0] = merge_tile(request, "merge", "merge.cuh", &gp_tunings.merging, item);
    return 1;
  }
  gp_variant *rank = &variants[GP_RANK_ITEMS];
  *rank = gp_view_tile(request, "rank_items", "ranking.cuh", &gp_tunings.ranking,
                       gp_round_up(item, 4), arch == 75 ? 12 : 16);
  rank->shared_bytes = (int)(gp_tile_items(rank) * (item + 4));
  variants[GP_MERGE_SORT_AT_ONCE] =
      merge_tile(request, "merge_sort", "merge_sort.cuh", &gp_tunings.merging, item);
  if (gp_request_number(request, "segmented")) {
    gp_variant *sort = &variants[GP_MERGE_SORT_AT_ONCE];
    sort->tile_items = (int)(gp_tile_items(sort) - gp_tile_items(sort) / GP_SEGMENT_ROOM);
    return GP_MERGE_SORT_AT_ONCE + 1;
  }
  variants[GP_SORT_TILES] =
      merge_tile(request, "sort_tiles", "multiway.cuh", &gp_tunings.multiway, item);
  // Each merge on chip but the first costs a thread. Tiles start on whole cache lines.
  gp_variant *tiles = &variants[GP_SORT_TILES];
  tiles->tile_items =
      (int)gp_max((tiles->threads - GP_MERGE_WAYS / 2 + 1) * tiles->rows / 32, 1) * 32;
  variants[GP_SPLIT_MERGES] = (gp_variant){"split_merges", "multiway.cuh", 256, 1, 1, .blocks = 1};
  variants[GP_MERGE_TILES] = variants[GP_SORT_TILES];
  variants[GP_MERGE_TILES].name = "merge_tiles";
  return GP_MERGE_TILES + 1;
}
