#include "cuda/sorts.h"

typedef struct bucket_kernels {
  gp_kernel sample, count, deal, finish;
  int64_t most_buckets;
} bucket_kernels;

// Sets the plan's `buckets` if the keys are worth trying, and not too many.
static bucket_kernels prepare_buckets(gp_launcher *run, const gp_variant *variants) {
  const int64_t capacity = gp_tile_items(&variants[GP_BUCKET_FINISH]);
  const int64_t most = gp_min(variants[GP_BUCKET_COUNT].shared_bytes / 2, GP_MAX_BUCKETS);
  // The sample is only so good, so buckets are planned with room to spare.
  const int64_t keys = gp_max(capacity * 5 / 8, gp_divide_up(run->length, most));
  if (keys > capacity * 3 / 4) return (bucket_kernels){0};
  run->plan.radix.buckets = gp_launch_scratch(run, sizeof(gp_buckets));
  run->plan.radix.bucket_keys = (unsigned)keys;
  run->plan.radix.bucket_capacity = (unsigned)capacity;
  return (bucket_kernels){gp_kernel_for(run, GP_BUCKET_SAMPLE), gp_kernel_for(run, GP_BUCKET_COUNT),
                          gp_kernel_for(run, GP_BUCKET_DEAL), gp_kernel_for(run, GP_BUCKET_FINISH),
                          gp_round_up(gp_divide_up(run->length, keys), GP_RADIX)};
}

// A few blocks to each place even out the work, and yet are soon gone if there is none.
static void launch_in_waves(gp_launcher *run, const gp_kernel *kernel) {
  gp_launch_blocks(run, kernel,
                   gp_min(2 * gp_tiles(run, kernel), (int64_t)8 * kernel->resident_blocks));
}

static void launch_buckets(gp_launcher *run, const bucket_kernels *kernels) {
  gp_launch_blocks(run, &kernels->sample, 1);
  gp_launch_tally(run, &kernels->count, kernels->most_buckets / 2);
  launch_in_waves(run, &kernels->deal);
  run->plan.radix.again = true;
  launch_in_waves(run, &kernels->deal);
  run->plan.radix.again = false;
  gp_launch_blocks(run, &kernels->finish, kernels->most_buckets);
}

static void prepare_passes(gp_launcher *run, const gp_kernel *passes) {
  const int64_t status_bytes = gp_tiles(run, passes) * GP_RADIX * passes->variant.offset_bytes;
  run->plan.radix.schedule = gp_launch_scratch(run, sizeof(gp_radix_schedule));
  run->plan.radix.statuses = gp_launch_scratch(run, status_bytes);
  run->plan.radix.status_words = status_bytes / 8;
  run->plan.radix.spare_keys = gp_launch_scratch(run, run->length * gp_slot_bytes(run, "keys"));
  if (gp_request_number(run->job->request, "has_values"))
    run->plan.radix.spare_values =
        gp_launch_scratch(run, run->length * gp_slot_bytes(run, "values"));
  gp_use_workspace(run, 0);
}

void gp_launch_radix_sort(gp_launcher *run) {
  const gp_request *request = run->job->request;
  gp_variant variants[GP_MAX_VARIANTS];
  const int last = gp_radix_variants(request, run->gpu->device.target.arch, variants) - 1;
  if (run->length <= gp_tile_items(&variants[GP_RADIX_BLOCK])) {
    const gp_kernel block = gp_kernel_for(run, GP_RADIX_BLOCK);
    gp_launch_blocks(run, &block, 1);
    return;
  }

  const int64_t key = gp_slot_bytes(run, "keys"), counters = key * GP_RADIX;
  const int64_t bits =
      gp_request_number(request, "high_bit") - gp_request_number(request, "low_bit");
  run->plan.radix.may_skip = bits == 64;
  if (run->length <= GP_RADIX_SMALL_LENGTH) {
    const gp_kernel sort = gp_kernel_for(run, GP_RADIX_SORT_AT_ONCE);
    run->plan.radix.copies_log2 = gp_tally_copies_log2(run, &sort, counters);
    prepare_passes(run, &sort);
    gp_launch_resident(run, &sort);
    return;
  }

  const gp_kernel count = gp_kernel_for(run, GP_RADIX_COUNT);
  const gp_kernel passes = gp_kernel_for(
      run, run->length > GP_RADIX_HUGE_LENGTH ? GP_RADIX_HUGE_PASSES : GP_RADIX_PASSES);
  const gp_kernel ties = run->plan.radix.may_skip ? gp_kernel_for(run, last) : passes;
  const bucket_kernels buckets = gp_can_bucket(request) && bits == 8 * key
                                     ? prepare_buckets(run, variants)
                                     : (bucket_kernels){0};
  run->plan.radix.copies_log2 = gp_tally_copies_log2(run, &count, counters);
  prepare_passes(run, &passes);

  if (run->plan.radix.buckets) launch_buckets(run, &buckets);
  gp_launch_tally(run, &count, counters << run->plan.radix.copies_log2);
  gp_launch_resident(run, &passes);
  if (!run->plan.radix.may_skip) return;
  launch_in_waves(run, &ties);
  run->plan.radix.again = true;
  gp_launch_resident(run, &passes);
}
