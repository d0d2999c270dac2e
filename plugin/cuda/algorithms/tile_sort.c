// The tiles that sort on chip: see kernels/cuda/sort/tile_sort.cuh.
#include "cuda/algorithms/sorts.h"

static const gp_tuning merging = {.threads = 512, .bytes_per_thread = 100, .min_blocks = 2};

enum { MOST_ROWS = 17, COUNTER_BYTES_PER_THREAD = 80, SLACK_BYTES = 16 };

static bool is_by_number(const gp_request *request) {
  return request->algorithm == GP_ALGORITHM_radix_sort;
}

static int64_t value_bytes(const gp_request *request) {
  return request->radix_sort.has_values ? request->radix_sort.values->type->size : 0;
}

gp_sort_sizes gp_sort_sizes_of(const gp_request *request) {
  if (!is_by_number(request))
    return (gp_sort_sizes){request->merge_sort.in->type->size, request->merge_sort.in->type->size};
  const int64_t key = request->radix_sort.keys->type->size, value = value_bytes(request);
  return (gp_sort_sizes){value ? 2 * gp_max(key, value) : key, gp_max(key, 4)};
}

const gp_node *gp_sort_segments(const gp_request *request) {
  return is_by_number(request) ? request->radix_sort.segments : request->merge_sort.segments;
}

gp_variant gp_sorting_tile(const char *name, const char *header, const gp_request *request,
                           int arch, int scale) {
  const int shared = gp_shared_memory(arch);
  gp_tuning tuning = merging;
  if (shared < 150 * GP_KIB) tuning.threads /= 2;
  if (!is_by_number(request)) {
    const gp_node *in = request->merge_sort.in;
    gp_variant tile = gp_shape_tile(name, header, &tuning, gp_round_up(in->type->size, 4),
                                    gp_affordable_items(request, in, &tuning, MOST_ROWS));
    tile.items_per_thread = (tile.items_per_thread - 1) | 1;
    tile.shared_bytes = gp_merge_tile_bytes(&tile, in->type->size);
    if (gp_register_bytes(in->type) * tile.items_per_thread > 80) tile.min_blocks = 1;
    return tile;
  }

  // Two blocks share a multiprocessor, so that one sorts while the other loads.
  const int blocks = scale == 1 && arch != 75 ? 2 : 1, threads = tuning.threads * scale;
  const int64_t bytes = request->radix_sort.keys->type->size + value_bytes(request);
  const int64_t rows = gp_min(
      ((shared / blocks - SLACK_BYTES) / threads - COUNTER_BYTES_PER_THREAD) / bytes, MOST_ROWS);
  if (rows < 4) return (gp_variant){0};
  return (gp_variant){.name = name,
                      .header = header,
                      .threads = threads,
                      .items_per_thread = (int)rows,
                      .vector_items = 1,
                      .min_blocks = blocks,
                      .shared_bytes =
                          threads * (int)(COUNTER_BYTES_PER_THREAD + rows * bytes) + SLACK_BYTES};
}

void gp_use_spare(gp_launcher *launcher) {
  const gp_request *request = launcher->request;
  const gp_node *items = is_by_number(request) ? request->radix_sort.keys : request->merge_sort.in;
  launcher->plan.spare = gp_launch_scratch(launcher, launcher->length * items->type->size);
  if (is_by_number(request) && request->radix_sort.has_values)
    launcher->plan.spare_values =
        gp_launch_scratch(launcher, launcher->length * value_bytes(request));
}
