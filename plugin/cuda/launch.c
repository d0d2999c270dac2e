#include "cuda/launch.h"

#include "cuda/launcher.h"
#include "cuda/sorts.h"

static void run_elementwise(gp_launcher *run) {
  const gp_kernel kernel = gp_kernel_for(run, 0);
  // A count may be far below the bound, so blocks are not started for every tile of that.
  const int64_t most = run->job->request->over->count ? 4 * kernel.resident_blocks : GP_MAX_BLOCKS;
  gp_launch_blocks(run, &kernel, gp_min(gp_tiles(run, &kernel), most));
}

static void run_reduce(gp_launcher *run) {
  const gp_kernel kernel = gp_kernel_for(run, 0);
  const int64_t item = gp_slot_bytes(run, "in");
  // Many blocks even out a long reduction, but each leaves one more total for the last to add.
  const int64_t tiles = gp_tiles(run, &kernel), wave = kernel.resident_blocks;
  const int64_t blocks = gp_min(tiles > 16 * wave ? 4096 : gp_min(tiles, wave), (512 << 10) / item);
  if (blocks > 1) {
    run->plan.reduce.partials = gp_launch_scratch(run, blocks * item);
    gp_use_workspace(run, 0);
  }
  if (run->job->request->answers)
    run->plan.reduce.answer =
        (void *)(run->gpu->device.mailbox_memory.data + offsetof(gp_mailbox, answer));
  gp_launch_blocks(run, &kernel, blocks);
}

// The engines that look back. A tile publishes two totals of `total_bytes`.
static void run_chained(gp_launcher *run, int variant, int64_t total_bytes) {
  const gp_kernel kernel = gp_kernel_for(run, variant);
  gp_use_workspace(run, gp_tiles(run, &kernel) * 2 * gp_round_up(2 * total_bytes, 32));
  gp_launch_resident(run, &kernel);
}

static void run_segmented_reduce(gp_launcher *run) {
  const gp_kernel kernel = gp_kernel_for(run, 0);
  const int64_t steps = run->length + gp_request_node(run->job->request, "out")->length;
  const int64_t warps = kernel.variant.threads / 32, item = gp_slot_bytes(run, "in");
  // A warp has at least a row of items, and a long reduction has enough warps to even them out.
  const int64_t blocks =
      gp_min(steps / (256 * warps) + 1, gp_max(512, gp_min(steps / (4096 * warps), 4096)));
  run->plan.segmented.pieces = blocks * warps;
  gp_use_workspace(run, blocks * warps * gp_round_up(2 * item, 32));
  gp_launch_blocks(run, &kernel, blocks);
}

static void run_histogram(gp_launcher *run) {
  const gp_kernel kernel = gp_kernel_for(run, 0);
  const int64_t counters =
      gp_slot_bytes(run, "in") == 1 ? 256 : gp_request_number(run->job->request, "bins") + 1;
  const int log2 = run->plan.histogram.copies_log2 = gp_tally_copies_log2(run, &kernel, counters);
  gp_launch_tally(run, &kernel, log2 < 0 ? 0 : counters << log2);
}

void gp_cuda_run(const gp_job *job) {
  const gp_request *request = job->request;
  gp_launcher run = {job, job->context, (gp_gpu *)job->device, request->over->length, NULL, {0}};
  if (job->argument_bytes > GP_MAX_ARGUMENT_BYTES) {
    run.uploaded = gp_launch_scratch(&run, job->argument_bytes);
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
    run_chained(&run, 0,
                gp_request_number(request, "segmented") ? run_total_bytes
                                                        : gp_slot_bytes(&run, "in"));
    break;
  case GP_COMPACT: run_chained(&run, 0, 8 * gp_request_number(request, "parts")); break;
  case GP_REDUCE_RUNS: run_chained(&run, run.length > UINT32_MAX, run_total_bytes); break;
  case GP_SEGMENTED_REDUCE: run_segmented_reduce(&run); break;
  case GP_HISTOGRAM: run_histogram(&run); break;
  case GP_RADIX_SORT: gp_launch_radix_sort(&run); break;
  case GP_MERGE_SORT: gp_launch_merge_sort(&run); break;
  case GP_MERGE: gp_launch_merge(&run); break;
  }
}
