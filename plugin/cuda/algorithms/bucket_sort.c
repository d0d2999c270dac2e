// The bucket sort: see kernels/cuda/sort/bucket_sort.cuh.
#include "cuda/algorithms/sorts.h"

// The wide ones are for 64-bit keys.
static const gp_tuning sampling = {.threads = 1024, .bytes_per_thread = 128, .min_blocks = 1};
static const gp_tuning scattering = {.threads = 512, .bytes_per_thread = 160, .min_blocks = 2};
static const gp_tuning scattering_wide = {
    .threads = 1024, .bytes_per_thread = 132, .min_blocks = 1};
static const gp_tuning finishing = {.threads = 256, .bytes_per_thread = 100, .min_blocks = 3};
static const gp_tuning finishing_wide = {.threads = 256, .bytes_per_thread = 200, .min_blocks = 2};

// The sample is only so good, so buckets are planned to be this many eighths full.
enum { USUAL_EIGHTHS = 5, MOST_EIGHTHS = 6 };

// Buckets lose the order of equal keys, which values would show. Narrow keys need few passes
// anyway.
static bool can_bucket(const gp_request *request) {
  return !request->radix_sort.has_values && request->radix_sort.keys->type->size >= 4;
}

void gp_list_bucket_sort(const gp_request *request, int arch, gp_variant *variants) {
  static const char planning[] = "sort/bucket_plan.cuh", sorting[] = "sort/bucket_sort.cuh";
  if (!can_bucket(request)) return;
  const int64_t key = request->radix_sort.keys->type->size;
  variants[GP_BUCKET_SAMPLE] = gp_shape_tile("bucket_sample", planning, &sampling, 8, 16);
  variants[GP_BUCKET_COUNT] = gp_counting_tile("bucket_count", planning, key, 16, arch);

  // A thread holds a word beside each key.
  gp_variant *scatter = &variants[GP_BUCKET_SCATTER];
  *scatter = gp_shape_tile("bucket_scatter", sorting, key == 8 ? &scattering_wide : &scattering,
                           key + 4, 40);
  if (arch != 90) { // their code needs more registers
    scatter->threads = 512;
    scatter->items_per_thread = scatter->items_per_thread * 7 / 8;
  }
  scatter->shared_bytes = (int)(gp_tile_items(scatter) * key);

  // Beside its tile it has eight 4-byte bins a thread.
  gp_variant *finish = &variants[GP_BUCKET_FINISH];
  *finish =
      gp_shape_tile("bucket_finish", sorting, key == 8 ? &finishing_wide : &finishing, key, 31);
  while (gp_merge_tile_bytes(finish, key) + 32 * finish->threads > gp_shared_memory(arch))
    finish->threads /= 2;
  finish->shared_bytes = gp_merge_tile_bytes(finish, key);
}

gp_bucket_kernels gp_prepare_bucket_sort(gp_launcher *launcher, const gp_variant *variants) {
  const gp_request *request = launcher->request;
  const int64_t bits = request->radix_sort.high_bit - request->radix_sort.low_bit;
  if (!can_bucket(request) || bits != 8 * request->radix_sort.keys->type->size)
    return (gp_bucket_kernels){0};
  // A block counts all buckets in 16 bits each.
  const int64_t most = gp_min(variants[GP_BUCKET_COUNT].shared_bytes / 2, GP_MAX_BUCKETS);
  const int64_t capacity = gp_tile_items(&variants[GP_BUCKET_FINISH]);
  const int64_t keys = gp_max(capacity * USUAL_EIGHTHS / 8, gp_divide_up(launcher->length, most));
  if (keys > capacity * MOST_EIGHTHS / 8) return (gp_bucket_kernels){0};

  launcher->plan.radix.buckets = gp_launch_scratch(launcher, sizeof(gp_buckets));
  launcher->plan.radix.bucket_keys = (unsigned)keys;
  launcher->plan.radix.bucket_capacity = (unsigned)capacity;
  return (gp_bucket_kernels){.sample = gp_kernel_for(launcher, GP_BUCKET_SAMPLE),
                             .count = gp_kernel_for(launcher, GP_BUCKET_COUNT),
                             .scatter = gp_kernel_for(launcher, GP_BUCKET_SCATTER),
                             .finish = gp_kernel_for(launcher, GP_BUCKET_FINISH),
                             .most_buckets =
                                 gp_round_up(gp_divide_up(launcher->length, keys), GP_RADIX)};
}

void gp_launch_bucket_sort(gp_launcher *launcher, const gp_bucket_kernels *kernels) {
  gp_launch_blocks(launcher, &kernels->sample, 1);
  gp_launch_counting(launcher, &kernels->count, kernels->most_buckets / 2);
  for (int level = 0; level < 2; level++) {
    launcher->plan.radix.scatter_level = level;
    gp_launch_in_waves(launcher, &kernels->scatter);
  }
  gp_launch_blocks(launcher, &kernels->finish, kernels->most_buckets);
}
