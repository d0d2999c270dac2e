// The bucket sorts: see kernels/cuda/sort/bucket_sort.cuh and bare_buckets.cuh.
#include "cuda/algorithms/sorts.h"

// The wide ones are for 64-bit keys.
static const gp_tuning scattering = {.threads = 512, .bytes_per_thread = 160, .min_blocks = 2};
static const gp_tuning scattering_wide = {
    .threads = 1024, .bytes_per_thread = 132, .min_blocks = 1};
static const gp_tuning finishing = {.threads = 256, .bytes_per_thread = 116, .min_blocks = 3};
static const gp_tuning finishing_wide = {.threads = 256, .bytes_per_thread = 232, .min_blocks = 2};

// The sample is only so good, so buckets are planned to be this many hundredths full.
enum { USUAL_FILL = 62, MOST_FILL = 70 };
enum { LEAST_SAMPLE_WORDS = 1 << 14 };

// Narrow keys, and bare ones of 32 bits, go no slower by digits. bucket_map.cuh must agree.
static bool has_stable_buckets(const gp_request *request) {
  return request->radix_sort.keys->type->size >= (request->radix_sort.has_values ? 4 : 8);
}

static void list_bare_buckets(const gp_request *request, int arch, gp_variant *variants) {
  static const char header[] = "sort/bare_buckets.cuh";
  const int64_t key = request->radix_sort.keys->type->size;
  // A thread holds a word beside each key.
  gp_variant *scatter = &variants[GP_BARE_SCATTER];
  *scatter =
      gp_shape_tile("bare_scatter", header, key == 8 ? &scattering_wide : &scattering, key + 4, 40);
  if (arch != 90) { // their code needs more registers
    scatter->threads = 512;
    scatter->items_per_thread = scatter->items_per_thread * 7 / 8;
  }
  scatter->shared_bytes = (int)(gp_tile_items(scatter) * key);

  // Beside its tile it has eight 4-byte bins a thread.
  gp_variant finish =
      gp_shape_tile("bare_finish", header, key == 8 ? &finishing_wide : &finishing, key, 29);
  while (gp_merge_tile_bytes(&finish, key) + 32 * finish.threads > gp_shared_memory(arch))
    finish.threads /= 2;
  for (int k = GP_BARE_FINISH; k <= GP_HUGE_BARE_FINISH && finish.min_blocks > 0; k++) {
    finish.shared_bytes = gp_merge_tile_bytes(&finish, key);
    if (finish.shared_bytes + 32 * finish.threads > gp_shared_memory(arch)) break;
    variants[k] = finish;
    finish.threads *= 2;
    finish.min_blocks--;
    if (k == GP_BARE_FINISH) finish.items_per_thread -= 2; // as the threads have fewer registers
  }
}

void gp_list_bucket_sort(const gp_request *request, int arch, gp_variant *variants) {
  static const char header[] = "sort/bucket_sort.cuh";
  variants[GP_BUCKET_FINISH] = gp_sorting_tile("bucket_finish", header, request, arch, 1);
  const int64_t key = request->radix_sort.keys->type->size;
  // Narrower keys get no buckets. A lone block sorts a tile of them, and may have all the
  // registers.
  if (key < 4) {
    variants[GP_BUCKET_FINISH].min_blocks = 1;
    return;
  }
  variants[GP_BUCKET_PLAN] = gp_counting_tile("bucket_plan", "sort/bucket_plan.cuh", key, 16, arch);
  if (has_stable_buckets(request) && (arch == 90 || key == 4)) // others would spill
    variants[GP_LARGE_BUCKET_FINISH] = gp_sorting_tile("bucket_finish", header, request, arch, 2);
  if (!request->radix_sort.has_values) list_bare_buckets(request, arch, variants);
}

// The first of the variants from `first` to `last` that suits buckets of this mean size, or -1.
static int finish_for(const gp_variant *variants, int first, int last, int64_t mean) {
  for (int k = first; k <= last; k++)
    if (gp_tile_items(&variants[k]) * MOST_FILL / 100 >= mean) return k;
  return -1;
}

// The plan's shared memory holds first the sample, and then the count. The more buckets there are,
// the likelier it is that one overflows by chance, so the larger is the sample.
static void share_out_plan_memory(gp_launcher *launcher, gp_bucket_kernels *kernels) {
  gp_radix_plan *plan = &launcher->plan.radix;
  const int64_t key_words = launcher->request->radix_sort.keys->type->size / 4;
  const int64_t room = kernels->plan.variant.shared_bytes / 4, buckets = kernels->most_buckets;
  int64_t counters = GP_BUCKET_CELLS;
  while (counters < buckets && 2 * counters <= room / 3) counters *= 2;
  const int64_t samples =
      gp_min(gp_max(LEAST_SAMPLE_WORDS / key_words, 2 * buckets), (room - counters) / key_words);
  plan->sample_counters = (unsigned)counters;
  plan->samples = (unsigned)(samples - samples % kernels->plan.variant.threads);
  const int64_t with_witnesses = buckets * (2 + key_words);
  plan->has_room_for_witnesses =
      has_stable_buckets(launcher->request) && buckets <= counters && with_witnesses <= room;
  kernels->shared_words = gp_max(counters + plan->samples * key_words,
                                 plan->has_room_for_witnesses ? with_witnesses : buckets);
}

gp_bucket_kernels gp_prepare_bucket_sort(gp_launcher *launcher, const gp_variant *variants) {
  const gp_request *request = launcher->request;
  gp_radix_plan *plan = &launcher->plan.radix;
  const int64_t key = request->radix_sort.keys->type->size;
  const bool may_bucket =
      key >= 4 && request->radix_sort.high_bit - request->radix_sort.low_bit == 8 * key;
  // A block counts all buckets in shared memory, and there may be a parent's more than are wanted.
  const int64_t most = gp_shared_memory(launcher->gpu->device.target.arch) / 4 - GP_RADIX;
  const int64_t least_mean = gp_divide_up(launcher->length, most);
  const int stable =
      may_bucket && has_stable_buckets(request)
          ? finish_for(variants, GP_BUCKET_FINISH, GP_LARGE_BUCKET_FINISH, least_mean)
          : -1;
  // A count may be small, and then each further launch would cost much of the time.
  const int bare = may_bucket && !request->over->count
                       ? finish_for(variants, GP_BARE_FINISH, GP_HUGE_BARE_FINISH, least_mean)
                       : -1;

  gp_bucket_kernels kernels = {0};
  int64_t capacity = INT32_MAX;
  if (stable >= 0 || request->over->count) {
    kernels.finish = gp_kernel_for(launcher, stable >= 0 ? stable : GP_BUCKET_FINISH);
    capacity = plan->capacity = (unsigned)gp_tile_items(&kernels.finish.variant);
  }
  if (bare >= 0) {
    kernels.bare_scatter = gp_kernel_for(launcher, GP_BARE_SCATTER);
    kernels.bare_finish = gp_kernel_for(launcher, bare);
    plan->bare_capacity = (unsigned)gp_tile_items(&kernels.bare_finish.variant);
    capacity = gp_min(capacity, plan->bare_capacity);
  }
  if (stable < 0 && bare < 0) return kernels;
  kernels.plan = gp_kernel_for(launcher, GP_BUCKET_PLAN);
  plan->buckets = gp_launch_scratch(launcher, sizeof(gp_buckets));
  plan->bucket_keys = (unsigned)gp_max(capacity * USUAL_FILL / 100, least_mean);
  kernels.most_buckets = gp_round_up(gp_divide_up(launcher->length, plan->bucket_keys), GP_RADIX);
  share_out_plan_memory(launcher, &kernels);
  return kernels;
}

void gp_launch_bucket_plan(gp_launcher *launcher, const gp_bucket_kernels *kernels) {
  if (!kernels->most_buckets) return;
  gp_launch_counting(launcher, &kernels->plan,
                     gp_min(kernels->shared_words, kernels->plan.variant.shared_bytes / 4), 1);
}

void gp_launch_bucket_sort(gp_launcher *launcher, const gp_bucket_kernels *kernels) {
  gp_radix_plan *plan = &launcher->plan.radix;
  if (plan->capacity) gp_launch_resident(launcher, &kernels->finish);
  if (!plan->bare_capacity) return;
  for (plan->scatter_level = 0; plan->scatter_level < 2; plan->scatter_level++)
    gp_launch_in_waves(launcher, &kernels->bare_scatter);
  plan->resident_blocks = (unsigned)kernels->bare_finish.resident_blocks;
  gp_launch_blocks(launcher, &kernels->bare_finish, kernels->most_buckets);
}
