// The radix sort, by Onesweep: see kernels/cuda/sort/onesweep.cuh.
#include "cuda/algorithms/sorts.h"

static const char header[] = "sort/onesweep.cuh";
static const gp_tuning one_block = {.threads = 512, .bytes_per_thread = 64, .min_blocks = 1};
static const gp_tuning one_launch = {
    .threads = 256, .bytes_per_thread = 64, .min_blocks = 2, .look_back = 16};
static const gp_tuning narrow = {
    .threads = 512, .bytes_per_thread = 104, .min_blocks = 2, .look_back = 2};
static const gp_tuning wide = {
    .threads = 512, .bytes_per_thread = 256, .min_blocks = 1, .look_back = 4};
static const gp_tuning mending = {.threads = 256, .bytes_per_thread = 64, .min_blocks = 4};

// Past the first length, a launch for each step, in the shape that suits it, repays the host's
// time. Past the second, a count and its two flags no longer fit a 32-bit status.
enum { LONGEST_IN_ONE_LAUNCH = 1 << 21, LONGEST_FOR_32_BITS = (1 << 30) - 1 };

static gp_variant radix_tile(const gp_request *request, const char *name, const gp_tuning *from,
                             int64_t most_items) {
  const gp_type *key = request->radix_sort.keys->type, *value = request->radix_sort.values->type;
  const bool has_values = request->radix_sort.has_values;
  gp_variant tile =
      gp_shape_tile(name, header, from,
                    gp_register_bytes(key) + has_values * gp_register_bytes(value), most_items);
  tile.shared_bytes = (int)(tile.threads / GP_WARP * GP_RADIX * 4 +
                            gp_tile_items(&tile) * (key->size + has_values * value->size) + 64);
  return tile;
}

static gp_tuning tuning_of_passes(const gp_request *request, int arch) {
  const int64_t key = request->radix_sort.keys->type->size;
  gp_tuning tuning = key > 4 || request->radix_sort.has_values ? wide : narrow;
  // Other architectures' code needs more registers, and most for the digits of 16-bit floats.
  int64_t most_bytes = arch == 90                    ? tuning.bytes_per_thread
                       : key == 2 && arch / 10 == 10 ? 176
                                                     : 208;
  if (gp_shared_memory(arch) < 200 * GP_KIB) {
    tuning.threads /= 2;
    most_bytes = gp_min(most_bytes, (gp_shared_memory(arch) - 10 * GP_KIB) / tuning.threads);
  }
  tuning.bytes_per_thread = (int)gp_min(tuning.bytes_per_thread, most_bytes);
  return tuning;
}

static void list_variants(const gp_request *request, int arch, gp_variant *variants) {
  const int64_t key = request->radix_sort.keys->type->size;
  const gp_tuning passes = tuning_of_passes(request, arch);
  variants[GP_BLOCK_RADIX] = radix_tile(request, "radix_block", &one_block, 8);
  variants[GP_SHORT_ONESWEEP] = radix_tile(request, "radix_sort", &one_launch, 12);
  variants[GP_COUNT_DIGITS] = gp_counting_tile("radix_count", header, key, 16, arch);
  variants[GP_ONESWEEP] = variants[GP_HUGE_ONESWEEP] =
      radix_tile(request, "radix_passes", &passes, 40);
  variants[GP_HUGE_ONESWEEP].offset_bytes = 8;
  if (key == 8) variants[GP_MEND_TIES] = gp_shape_tile("radix_ties", header, &mending, key, 8);
  gp_list_bucket_sort(request, arch, variants);
}

// A block histogram has a counter for each value of each of the key's bytes.
static int64_t digit_counters(const gp_launcher *launcher) {
  return launcher->request->radix_sort.keys->type->size * GP_RADIX;
}

static void prepare_passes(gp_launcher *launcher, const gp_kernel *count, const gp_kernel *passes) {
  const gp_request *request = launcher->request;
  gp_radix_plan *plan = &launcher->plan.radix;
  const int64_t status_bytes = gp_tiles(launcher, passes) * GP_RADIX * passes->variant.offset_bytes;
  plan->copies_log2 = gp_counter_copies_log2(launcher, count, digit_counters(launcher));
  plan->schedule = gp_launch_scratch(launcher, sizeof(gp_radix_schedule));
  plan->statuses = gp_launch_scratch(launcher, status_bytes);
  plan->status_words = status_bytes / 8;
  plan->spare_keys = gp_launch_scratch(launcher, gp_bytes(request->radix_sort.keys));
  if (request->radix_sort.has_values)
    plan->spare_values = gp_launch_scratch(launcher, gp_bytes(request->radix_sort.values));
  gp_use_workspace(launcher, 0);
}

// The device decides which of these steps have work; the others return at once.
static void launch_each_step(gp_launcher *launcher, const gp_variant *variants) {
  gp_radix_plan *plan = &launcher->plan.radix;
  const gp_kernel count = gp_kernel_for(launcher, GP_COUNT_DIGITS);
  const gp_kernel passes = gp_kernel_for(
      launcher, launcher->length > LONGEST_FOR_32_BITS ? GP_HUGE_ONESWEEP : GP_ONESWEEP);
  const gp_kernel ties = plan->may_skip ? gp_kernel_for(launcher, GP_MEND_TIES) : passes;
  const gp_bucket_kernels buckets = gp_prepare_bucket_sort(launcher, variants);
  prepare_passes(launcher, &count, &passes);

  if (buckets.most_buckets) gp_launch_bucket_sort(launcher, &buckets);
  gp_launch_counting(launcher, &count, digit_counters(launcher) << plan->copies_log2);
  gp_launch_resident(launcher, &passes);
  if (!plan->may_skip) return;
  gp_launch_in_waves(launcher, &ties);
  plan->is_second_sort = true;
  gp_launch_resident(launcher, &passes);
}

static void launch(gp_launcher *launcher) {
  const gp_request *request = launcher->request;
  gp_variant variants[GP_MAX_VARIANTS];
  list_variants(request, launcher->gpu->device.target.arch, variants);
  launcher->plan.radix.may_skip = request->radix_sort.high_bit - request->radix_sort.low_bit == 64;
  if (launcher->length <= gp_tile_items(&variants[GP_BLOCK_RADIX])) {
    const gp_kernel block = gp_kernel_for(launcher, GP_BLOCK_RADIX);
    gp_launch_blocks(launcher, &block, 1);
  } else if (launcher->length <= LONGEST_IN_ONE_LAUNCH) {
    const gp_kernel sort = gp_kernel_for(launcher, GP_SHORT_ONESWEEP);
    prepare_passes(launcher, &sort, &sort);
    gp_launch_resident(launcher, &sort);
  } else {
    launch_each_step(launcher, variants);
  }
}

const gp_cuda_algorithm gp_cuda_radix_sort = {list_variants, launch};
