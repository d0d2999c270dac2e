// No plan reads anything back: it goes by the bound, and kernels read the count. Each gets all its
// kernels and memory before its first launch, so that a failure leaves an output as it was.
#include "cuda/launch.h"

#include "core/request.h"
#include "cuda/gpu.h"
#include "cuda/plan.h"
#include "cuda/tuning.h"

typedef struct launcher {
  const gp_job *job;
  gp_context *context;
  gp_gpu *gpu;
  int64_t length;
  void *uploaded; // the request, if it is too large to pass
  gp_plan plan;
} launcher;

static const int64_t max_blocks = INT32_MAX;

// Never NULL: after a failure, a kernel of a harmless shape that is never launched.
static gp_kernel kernel_for(const launcher *run, int variant) {
  const gp_kernel *kernel = run->job->kernel(run->job, variant);
  return kernel ? *kernel : (gp_kernel){{.threads = 32, .rows = 1, .run = 1}, .resident_blocks = 1};
}

static int64_t tiles(const launcher *run, const gp_kernel *kernel) {
  return gp_max(gp_divide_up(run->length, gp_tile_items(&kernel->variant)), 1);
}

static int64_t item_bytes(const launcher *run, const char *slot) {
  return gp_request_node(run->job->request, slot)->type->size;
}

static void *scratch(const launcher *run, int64_t bytes) {
  return gp_scratch(run->context, &run->gpu->device, bytes);
}

// Comes after all scratch, whose allocation may run a finalizer that replaces the workspace.
static void use_workspace(launcher *run, int64_t status_bytes) {
  gp_device *device = &run->gpu->device;
  const int64_t bytes = (int64_t)sizeof(gp_workspace) + status_bytes;
  // Starting afresh now and then keeps the 32-bit epoch from coming round to an old status.
  const bool is_worn = ++run->gpu->launches_on_workspace > 1 << 26;
  if (!gp_failed(run->context) &&
      (is_worn || !device->workspace || device->workspace->bytes < bytes)) {
    gp_replace_workspace(run->context, device, bytes + bytes / 4);
    if (device->workspace)
      gp_zero(run->context, device, device->workspace->data, device->workspace->bytes);
    if (gp_failed(run->context)) gp_replace_workspace(run->context, device, 0);
    run->gpu->launches_on_workspace = 0;
  }
  run->plan.workspace = device->workspace ? (gp_workspace *)device->workspace->data : NULL;
}

static void launch_sharing(launcher *run, const gp_kernel *kernel, int64_t blocks,
                           int64_t shared_bytes) {
  if (gp_failed(run->context) || !gp_gpu_enter(run->context, run->gpu)) return;
  void *arguments[] = {run->uploaded ? (void *)&run->uploaded : run->job->arguments, &run->plan};
  const cu_result result =
      run->gpu->driver->LaunchKernel(kernel->function, (unsigned)gp_min(blocks, max_blocks), 1, 1,
                                     (unsigned)kernel->variant.threads, 1, 1,
                                     (unsigned)shared_bytes, run->gpu->stream, arguments, NULL);
  run->context->stats.launches += gp_gpu_check(run->context, run->gpu, result, "a launch");
  gp_gpu_leave(run->context, run->gpu);
}

static void launch(launcher *run, const gp_kernel *kernel, int64_t blocks) {
  launch_sharing(run, kernel, blocks, kernel->variant.shared_bytes);
}

// For kernels whose blocks take tile after tile.
static void launch_resident(launcher *run, const gp_kernel *kernel) {
  launch(run, kernel, gp_min(tiles(run, kernel), kernel->resident_blocks));
}

static void run_elementwise(launcher *run) {
  const gp_kernel kernel = kernel_for(run, 0);
  // A count may be far below the bound, so blocks are not started for every tile of that.
  const int64_t most = run->job->request->over->count ? 4 * kernel.resident_blocks : max_blocks;
  launch(run, &kernel, gp_min(tiles(run, &kernel), most));
}

static void run_reduce(launcher *run) {
  const gp_kernel kernel = kernel_for(run, 0);
  const int64_t item = item_bytes(run, "in");
  const int64_t blocks = gp_min(tiles(run, &kernel), gp_min(4096, (512 << 10) / item));
  if (blocks > 1) {
    run->plan.reduce.partials = scratch(run, blocks * item);
    use_workspace(run, 0);
  }
  if (run->job->request->answers)
    run->plan.reduce.answer =
        (void *)(run->gpu->device.mailbox_memory.data + offsetof(gp_mailbox, answer));
  launch(run, &kernel, blocks);
}

// The engines that look back. A tile publishes two totals of `total_bytes`.
static void run_chained(launcher *run, int64_t total_bytes) {
  const gp_kernel kernel = kernel_for(run, 0);
  use_workspace(run, tiles(run, &kernel) * 2 * gp_round_up(2 * total_bytes, 32));
  launch_resident(run, &kernel);
}

static void run_segmented_reduce(launcher *run) {
  const gp_kernel open = kernel_for(run, GP_OPEN_SEGMENTS),
                  close = kernel_for(run, GP_CLOSE_SEGMENTS);
  const int64_t steps = run->length + gp_request_node(run->job->request, "out")->length;
  const int64_t warps = open.variant.threads / 32, item = item_bytes(run, "in");
  const int64_t blocks = gp_min(steps / (512 * warps) + 1, 4096);
  run->plan.segmented.pieces = blocks * warps;
  run->plan.segmented.ended = scratch(run, blocks * warps * 8);
  run->plan.segmented.open = scratch(run, blocks * warps * item);
  launch(run, &open, blocks);
  launch(run, &close, blocks);
}

// Counts into as many copies of the counters as fit, and as the length repays clearing.
static void launch_tally(launcher *run, const gp_kernel *kernel, int64_t counters,
                         int *copies_log2) {
  // A block's counters have 32 bits.
  const int64_t blocks =
      gp_max(gp_min(tiles(run, kernel), kernel->resident_blocks), (run->length >> 31) + 1);
  const int64_t room = kernel->variant.shared_bytes / 4;
  int log2 = counters <= room ? 0 : -1;
  while (0 <= log2 && log2 < 5 && counters << (log2 + 1) <= gp_min(room, run->length / blocks / 2))
    log2++;
  *copies_log2 = log2;
  launch_sharing(run, kernel, blocks, log2 < 0 ? 0 : 4 * counters << log2);
}

static void run_histogram(launcher *run) {
  const gp_kernel kernel = kernel_for(run, 0);
  const int64_t counters =
      item_bytes(run, "in") == 1 ? 256 : gp_request_number(run->job->request, "bins") + 1;
  launch_tally(run, &kernel, counters, &run->plan.histogram.copies_log2);
}

static void run_radix_sort(launcher *run) {
  const gp_request *request = run->job->request;
  gp_variant variants[GP_MAX_VARIANTS];
  gp_cuda_variants(request, run->gpu->device.target.arch, variants);
  if (run->length <= gp_tile_items(&variants[GP_RADIX_BLOCK])) {
    const gp_kernel block = kernel_for(run, GP_RADIX_BLOCK);
    launch(run, &block, 1);
    return;
  }

  const gp_kernel count = kernel_for(run, GP_RADIX_COUNT);
  const gp_kernel pass = kernel_for(run, run->length <= GP_RADIX_SMALL_LENGTH ? GP_RADIX_SMALL_PASS
                                         : run->length < GP_RADIX_HUGE_LENGTH ? GP_RADIX_PASS
                                                                              : GP_RADIX_HUGE_PASS);
  const int64_t key = item_bytes(run, "keys"),
                status_bytes = tiles(run, &pass) * GP_RADIX * pass.variant.offset_bytes;
  const int64_t bits =
      gp_request_number(request, "high_bit") - gp_request_number(request, "low_bit");
  run->plan.radix.may_skip = bits == 64 && run->length > GP_RADIX_SKIPPING_LENGTH;
  const gp_kernel ties = run->plan.radix.may_skip ? kernel_for(run, GP_RADIX_TIES) : pass;
  run->plan.radix.schedule = scratch(run, sizeof(gp_radix_schedule));
  run->plan.radix.statuses = scratch(run, status_bytes);
  run->plan.radix.status_words = status_bytes / 8;
  run->plan.radix.spare_keys = scratch(run, run->length * key);
  if (gp_request_number(request, "has_values"))
    run->plan.radix.spare_values = scratch(run, run->length * item_bytes(run, "values"));
  use_workspace(run, 0);

  launch_tally(run, &count, key * GP_RADIX, &run->plan.radix.copies_log2);
  const int64_t digits = gp_divide_up(bits, GP_RADIX_BITS);
  const int64_t passes =
      gp_max(gp_round_up(digits, gp_request_number(request, "in_place") ? 2 : 1), 1);
  for (; run->plan.radix.pass < passes; run->plan.radix.pass++) launch_resident(run, &pass);
  if (!run->plan.radix.may_skip) return;
  launch(run, &ties, gp_min(tiles(run, &ties), (int64_t)16 * ties.resident_blocks));
  for (int again = 0; again < GP_MAX_DIGITS; again++) {
    run->plan.radix.pass = GP_MAX_RADIX_PASSES + again;
    launch_resident(run, &pass);
  }
}

typedef struct merger {
  gp_kernel split, merge;
  int64_t tiles;
} merger;

static merger prepare_merges(launcher *run, int rounds) {
  merger merges = {kernel_for(run, GP_SPLIT_MERGES), kernel_for(run, GP_MERGE_TILES), 0};
  merges.tiles = tiles(run, &merges.merge);
  if (merges.tiles > max_blocks)
    gp_fail(run->context, GP_ARGUMENT, "%lld items are too many to merge", (long long)run->length);
  run->plan.merge.splits = scratch(run, merges.tiles * 8);
  run->plan.merge.disordered = scratch(run, rounds * sizeof(unsigned));
  gp_zero(run->context, &run->gpu->device, run->plan.merge.disordered, rounds * sizeof(unsigned));
  return merges;
}

static void launch_merges(launcher *run, const merger *merges) {
  launch(run, &merges->split, gp_divide_up(merges->tiles, merges->split.variant.threads / 32 * 31));
  launch(run, &merges->merge, merges->tiles);
}

static void run_merge_sort(launcher *run) {
  const gp_kernel sort = kernel_for(run, GP_SORT_TILES);
  int rounds = 0;
  while ((int64_t)1 << rounds < tiles(run, &sort)) rounds++;
  const merger merges = rounds ? prepare_merges(run, rounds) : (merger){0};
  // The rounds alternate between these two, and end in the output.
  void *const homes[] = {gp_address(gp_request_node(run->job->request, "out")),
                         rounds ? scratch(run, run->length * item_bytes(run, "in")) : NULL};
  run->plan.merge.to = homes[rounds % 2];
  launch(run, &sort, tiles(run, &sort));
  for (int round = 0; round < rounds && !gp_failed(run->context); round++) {
    run->plan.merge.from = run->plan.merge.to;
    run->plan.merge.to = homes[(rounds - round - 1) % 2];
    run->plan.merge.run_length = gp_tile_items(&sort.variant) << round;
    launch_merges(run, &merges);
    run->plan.merge.disordered++;
  }
}

static void run_sort_short_segments(launcher *run) {
  const gp_kernel kernel = kernel_for(run, 0);
  launch(run, &kernel, run->length / (gp_tile_items(&kernel.variant) - GP_SHORT_SEGMENT) + 1);
}

void gp_cuda_run(const gp_job *job) {
  const gp_request *request = job->request;
  launcher run = {job, job->context, (gp_gpu *)job->device, request->over->length, NULL, {0}};
  if (job->argument_bytes > GP_MAX_ARGUMENT_BYTES) {
    run.uploaded = scratch(&run, job->argument_bytes);
    gp_transfer(run.context, job->device, GP_UPLOAD, run.uploaded, job->arguments,
                job->argument_bytes);
  }
  const gp_node *in = gp_request_node(request, "in");
  const int64_t run_total_bytes = in ? in->type->size + 2 * gp_max(in->type->align, 8) : 0;
  switch (request->engine) {
  case GP_COPY:
  case GP_EACH: run_elementwise(&run); break;
  case GP_REDUCE: run_reduce(&run); break;
  case GP_SCAN:
    run_chained(&run,
                gp_request_number(request, "segmented") ? run_total_bytes : item_bytes(&run, "in"));
    break;
  case GP_COMPACT: run_chained(&run, 8 * gp_request_number(request, "parts")); break;
  case GP_REDUCE_RUNS: run_chained(&run, run_total_bytes); break;
  case GP_SEGMENTED_REDUCE: run_segmented_reduce(&run); break;
  case GP_HISTOGRAM: run_histogram(&run); break;
  case GP_RADIX_SORT: run_radix_sort(&run); break;
  case GP_SORT_SHORT_SEGMENTS: run_sort_short_segments(&run); break;
  case GP_MERGE_SORT: run_merge_sort(&run); break;
  case GP_MERGE: {
    const merger merges = prepare_merges(&run, 1);
    launch_merges(&run, &merges);
    break;
  }
  }
}
