#include "cuda/variants.h"

#include "core/view.h"

// For kernels that hold their whole tile in shared memory.
static gp_variant staged(gp_variant variant, int64_t item_bytes, int arch) {
  const int most = gp_shared_memory(arch) / (arch == 75 ? 1 : 2);
  variant.rows = (variant.rows - 1) | 1;
  // Without an H100's shared memory and its 2,048 threads, halved blocks fit better.
  if (gp_shared_memory(arch) < 150 * GP_KIB && variant.threads > 256) variant.threads /= 2;
  while (variant.threads > 32 && gp_tile_items(&variant) * item_bytes > (int64_t)most)
    variant.threads /= 2;
  variant.shared_bytes = (int)(gp_tile_items(&variant) * item_bytes);
  return variant;
}

static int engine_variants(const gp_request *request, int arch, gp_variant *variants) {
  const gp_node *in = gp_request_node(request, "in");
  const int64_t item = in ? in->type->size : 1, segmented = gp_request_number(request, "segmented");
  switch (request->engine) {
  case GP_EACH:
    variants[0] = (gp_variant){"each", "elementwise.cuh", 256, 1, 1, .blocks = 1};
    return 1;
  case GP_COPY:
    variants[0] = gp_view_tile(request, "copy", "elementwise.cuh", &gp_tunings.copying, item, 16);
    return 1;
  case GP_REDUCE:
    variants[0] =
        gp_view_tile(request, "reduce", "reduce.cuh",
                     item > 8 ? &gp_tunings.reducing_wide : &gp_tunings.reducing, item, 64);
    return 1;
  case GP_SCAN:
    variants[0] = staged(gp_view_tile(request, "scan", "scan.cuh",
                                      item > 8 ? &gp_tunings.scanning_wide : &gp_tunings.scanning,
                                      item, segmented ? 20 : 64),
                         item + segmented, arch);
    if (gp_request_number(request, "heads_mark")) variants[0].blocks = 2;
    return 1;
  case GP_COMPACT:
    variants[0] =
        staged(gp_view_tile(request, "compact", "compact.cuh", &gp_tunings.compacting, item, 64),
               item, arch);
    return 1;
  case GP_REDUCE_RUNS: {
    const int64_t entry = gp_request_node(request, "keys")->type->size + item;
    variants[0] = staged(
        gp_view_tile(request, "reduce_runs", "compact.cuh", &gp_tunings.reducing_runs, entry, 64),
        entry, arch);
    variants[1] = variants[0];
    variants[1].offset_bytes = 8;
    return 2;
  }
  case GP_SEGMENTED_REDUCE:
    variants[0] = gp_view_tile(request, "segmented_reduce", "segmented.cuh", &gp_tunings.segmenting,
                               item, 32);
    if (item > 8) variants[0].look_back = 1;
    return 1;
  case GP_HISTOGRAM:
    variants[0] = gp_tally_tile(gp_view_tile(request, "histogram", "histogram.cuh",
                                             &gp_tunings.tallying, item,
                                             item == 1    ? 64
                                             : arch < 120 ? 8
                                                          : 4),
                                arch);
    if (arch >= 120 && item == 2) variants[0].threads /= 2; // it needs over 64 registers there
    return 1;
  case GP_RADIX_SORT: return gp_radix_variants(request, arch, variants);
  default: return gp_merge_variants(request, arch, variants);
  }
}

static bool has_readonly_hint(const gp_node *node) {
  bool found = node->memory && node->constant == GP_READONLY;
  for (int k = 0; k < node->child_count; k++) found |= has_readonly_hint(node->children[k]);
  return found;
}

int gp_cuda_variants(const gp_request *request, int arch, gp_variant *variants) {
  // What a kernel reads as read-only must be so from its start, and not just from its wait.
  bool may_start_early = true;
  for (const gp_slot *slot = request->slots; slot < request->slots + GP_MAX_SLOTS; slot++)
    may_start_early &= !slot->node || !has_readonly_hint(slot->node);
  const int count = engine_variants(request, arch, variants);
  for (int k = 0; k < count; k++) variants[k].may_start_early = may_start_early;
  return count;
}
