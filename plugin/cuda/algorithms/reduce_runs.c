// Reduce by key: see kernels/cuda/algorithms/reduce_runs.cuh and run_lengths.cuh.
#include "cuda/algorithms.h"

static const gp_tuning usual = {.threads = 512,
                                .bytes_per_thread = 160,
                                .vector_bytes = 32,
                                .longest_vector = 4,
                                .min_blocks = 2,
                                .look_back = 2};
// Large structs need more registers than so many threads could have.
static const gp_tuning of_structs = {
    .threads = 256, .bytes_per_thread = 400, .min_blocks = 2, .look_back = 2};

// By how wide a count of runs may be.
enum { COUNTS_OF_32_BITS, COUNTS_OF_64_BITS };

static void list_variants(const gp_request *request, int arch, gp_variant *variants) {
  const gp_node *in = request->reduce_runs.in, *keys = request->reduce_runs.keys;
  if (request->reduce_runs.are_lengths) {
    variants[GP_ONLY_VARIANT] =
        gp_picking_tile("run_lengths", "algorithms/run_lengths.cuh", request, keys, keys,
                        request->reduce_runs.keys_out, arch);
    return;
  }
  const int64_t pair = keys->type->size + in->type->size;
  const int64_t held = gp_register_bytes(keys->type) + gp_register_bytes(in->type);
  const gp_tuning *tuning = pair > GP_LARGEST_PACKED_RUN ? &of_structs : &usual;
  const int64_t most_items =
      gp_affordable_items(request, in, tuning, tuning->bytes_per_thread / held);
  variants[COUNTS_OF_32_BITS] = variants[COUNTS_OF_64_BITS] = gp_staged_tile(
      gp_shape_tile("reduce_runs", "algorithms/reduce_runs.cuh", tuning, pair, most_items), pair,
      arch);
  variants[COUNTS_OF_64_BITS].offset_bytes = 8;
}

static void launch(gp_launcher *launcher) {
  const int64_t total_bytes = gp_run_total_bytes(launcher->request->reduce_runs.in->type);
  const int counts = launcher->length > UINT32_MAX ? COUNTS_OF_64_BITS : COUNTS_OF_32_BITS;
  const gp_kernel kernel = launcher->request->reduce_runs.are_lengths
                               ? gp_picking_kernel(launcher, GP_ONLY_VARIANT)
                               : gp_staged_kernel(launcher, counts);
  gp_launch_looking_back(launcher, &kernel, total_bytes);
}

const gp_cuda_algorithm gp_cuda_reduce_runs = {list_variants, launch};
