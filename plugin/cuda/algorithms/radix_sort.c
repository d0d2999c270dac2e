// Which path a sort of numbers takes, and Onesweep: see kernels/cuda/sort/onesweep.cuh.
#include "cuda/algorithms/sorts.h"

static const char header[] = "sort/onesweep.cuh";
static const gp_tuning one_launch = {
    .threads = 256, .bytes_per_thread = 128, .min_blocks = 2, .look_back = 16};
static const gp_tuning narrow = {
    .threads = 512, .bytes_per_thread = 104, .min_blocks = 2, .look_back = 2};
static const gp_tuning wide = {
    .threads = 512, .bytes_per_thread = 256, .min_blocks = 1, .look_back = 4};

// Past the first length, a launch for each step, in the shape that suits it, repays the host's
// time. Past the second, a count and its two flags no longer fit a 32-bit status.
enum { LONGEST_IN_ONE_LAUNCH = 1 << 21, LONGEST_FOR_32_BITS = (1 << 30) - 1 };
// Up to this length, the wait for a pass's last tiles costs more than large ones save.
enum { LONGEST_IN_SMALL_TILES = 1 << 25 };
// Past this length two passes beat the sample sort. One pass always does.
enum { LONGEST_SAMPLED_FOR_TWO_DIGITS = 1 << 18 };

int gp_radix_tile_bytes(const gp_request *request, const gp_variant *tile) {
  // A value has a byte beside it for its digit.
  const int64_t item =
      request->radix_sort.keys->type->size +
      request->radix_sort.has_values * (request->radix_sort.values->type->size + 1);
  return (int)(tile->threads / GP_WARP * GP_RADIX * 4 + gp_tile_items(tile) * item + 64);
}

static gp_variant radix_tile(const gp_request *request, const char *name, const gp_tuning *from,
                             int64_t most_items) {
  const gp_type *key = request->radix_sort.keys->type, *value = request->radix_sort.values->type;
  const bool has_values = request->radix_sort.has_values;
  gp_variant tile =
      gp_shape_tile(name, header, from,
                    gp_register_bytes(key) + has_values * gp_register_bytes(value), most_items);
  tile.shared_bytes = gp_radix_tile_bytes(request, &tile);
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
    const int64_t room = (gp_shared_memory(arch) - 10 * GP_KIB) / tuning.threads;
    // A pair counts as 8 bytes or more, and has another for its digit.
    most_bytes = gp_min(most_bytes, request->radix_sort.has_values ? room * 8 / 9 : room);
  }
  tuning.bytes_per_thread = (int)gp_min(tuning.bytes_per_thread, most_bytes);
  return tuning;
}

// It sorts a tile, or runs the passes, in one shape. With wider keys, or with values, buckets are
// much quicker than the passes.
static gp_variant counted_tile(const gp_request *request, int arch) {
  if (request->radix_sort.keys->type->size > 4 || request->radix_sort.has_values)
    return (gp_variant){0};
  gp_variant tile = gp_sorting_tile("counted_sort", "sort/counted_sort.cuh", request, arch, 1);
  tile.look_back = narrow.look_back;
  tile.offset_bytes = 4;
  return tile;
}

static void list_variants(const gp_request *request, int arch, gp_variant *variants) {
  if (request->radix_sort.segmented) {
    gp_list_segmented_sort(request, arch, variants);
    return;
  }
  const int64_t key = request->radix_sort.keys->type->size;
  const gp_tuning passes = tuning_of_passes(request, arch);
  variants[GP_SHORT_ONESWEEP] = radix_tile(request, "radix_sort", &one_launch, 16);
  variants[GP_COUNTED_SORT] = counted_tile(request, arch);
  variants[GP_ONESWEEP_PLAN] =
      gp_counting_tile("onesweep_plan", "sort/onesweep_plan.cuh", key, 16, arch);
  variants[GP_ONESWEEP] = variants[GP_HUGE_ONESWEEP] =
      radix_tile(request, "radix_passes", &passes, 40);
  variants[GP_HUGE_ONESWEEP].offset_bytes = 8;
  if (passes.min_blocks == 1 && passes.threads > GP_RADIX) {
    gp_tuning halved = passes;
    halved.bytes_per_thread /= 2;
    halved.min_blocks = 2;
    variants[GP_SMALL_ONESWEEP] = radix_tile(request, "radix_passes", &halved, 40);
  }
  if (key > 1) gp_list_sample_sort(request, arch, variants);
  gp_list_bucket_sort(request, arch, variants);
}

// A block histogram has a counter for each value of each of the key's bytes.
static int64_t digit_counters(const gp_launcher *launcher) {
  return launcher->request->radix_sort.keys->type->size * GP_RADIX;
}

static void prepare_passes(gp_launcher *launcher, const gp_kernel *count, const gp_kernel *passes) {
  gp_radix_plan *plan = &launcher->plan.radix;
  plan->pass_items = (unsigned)gp_tile_items(&passes->variant);
  plan->status_bytes = GP_RADIX * (unsigned)passes->variant.offset_bytes;
  plan->copies_log2 = gp_counter_copies_log2(launcher, count, digit_counters(launcher));
  plan->schedule = gp_launch_scratch(launcher, sizeof(gp_radix_schedule));
  plan->statuses = gp_launch_scratch(launcher, gp_tiles(launcher, passes) * plan->status_bytes);
  gp_use_spare(launcher);
  gp_use_workspace(launcher, 0);
}

// The device decides which of these steps have work; the others return at once.
static void launch_each_step(gp_launcher *launcher, const gp_variant *variants) {
  const gp_kernel plan = gp_kernel_for(launcher, GP_ONESWEEP_PLAN);
  const bool is_small =
      variants[GP_SMALL_ONESWEEP].name && launcher->length <= LONGEST_IN_SMALL_TILES;
  const gp_kernel passes =
      gp_kernel_for(launcher, is_small                                 ? GP_SMALL_ONESWEEP
                              : launcher->length > LONGEST_FOR_32_BITS ? GP_HUGE_ONESWEEP
                                                                       : GP_ONESWEEP);
  const gp_bucket_kernels buckets = gp_prepare_bucket_sort(launcher, variants);
  prepare_passes(launcher, &plan, &passes);

  const int64_t digits = digit_counters(launcher) << gp_max(launcher->plan.radix.copies_log2, 0);
  gp_launch_bucket_plan(launcher, &buckets);
  gp_launch_counting(launcher, &plan, digits, 1);
  gp_launch_resident(launcher, &passes);
  gp_launch_bucket_sort(launcher, &buckets);
}

static void launch_all_steps(gp_launcher *launcher, int variant) {
  const gp_kernel sort = gp_kernel_for(launcher, variant);
  prepare_passes(launcher, &sort, &sort);
  gp_launch_resident(launcher, &sort);
}

static void launch(gp_launcher *launcher) {
  const gp_request *request = launcher->request;
  gp_variant variants[GP_MAX_VARIANTS] = {0};
  list_variants(request, launcher->gpu->device.target.arch, variants);
  const int64_t digits =
      gp_divide_up(request->radix_sort.high_bit - request->radix_sort.low_bit, GP_RADIX_BITS);
  const bool has_many_digits =
      digits > 2 || (digits == 2 && launcher->length <= LONGEST_SAMPLED_FOR_TWO_DIGITS);

  if (request->radix_sort.segmented) {
    gp_launch_segmented_sort(launcher, variants);
  } else if (launcher->length <= gp_tile_items(&variants[GP_BUCKET_FINISH])) {
    const gp_kernel block = gp_kernel_for(launcher, GP_BUCKET_FINISH);
    gp_launch_blocks(launcher, &block, 1);
  } else if (has_many_digits && gp_fits_sample_sort(launcher, variants)) {
    gp_launch_sample_sort(launcher);
  } else if (digits <= 2 && launcher->length <= LONGEST_IN_ONE_LAUNCH) {
    launch_all_steps(launcher, GP_SHORT_ONESWEEP);
  } else if (request->over->count && variants[GP_COUNTED_SORT].name &&
             launcher->length <= LONGEST_FOR_32_BITS) {
    launch_all_steps(launcher, GP_COUNTED_SORT);
  } else {
    launch_each_step(launcher, variants);
  }
}

const gp_cuda_algorithm gp_cuda_radix_sort = {list_variants, launch};
