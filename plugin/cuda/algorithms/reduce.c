// The reduction: see kernels/cuda/algorithms/reduce.cuh.
#include "cuda/algorithms.h"

#include "expr/cost.h"

enum { IN_TILES, SPREAD };

static const gp_tuning narrow = {
    .threads = 256, .bytes_per_thread = 128, .vector_bytes = 32, .min_blocks = 3};
static const gp_tuning wide = {
    .threads = 256, .bytes_per_thread = 128, .vector_bytes = 64, .min_blocks = 4};
static const gp_tuning widened = {.threads = 256,
                                  .bytes_per_thread = 128,
                                  .vector_bytes = 32,
                                  .longest_vector = 8,
                                  .min_blocks = 4};

enum { MOST_BYTES_IN_FLIGHT = 128 };
// Many blocks even out a long reduction, but each leaves one more total for the last to add.
enum { LONG_WAVES = 16, LONG_BLOCKS = 4096, MOST_PARTIAL_BYTES = 512 * GP_KIB };

static void list_variants(const gp_request *request, int arch, gp_variant *variants) {
  (void)arch;
  const gp_node *in = request->reduce.in;
  // What counts is the bytes that are loaded: a sum widens narrow items only as it adds them.
  const int64_t item = in->type->size, loaded = gp_traffic_of(in).bytes;
  const int64_t bytes = 0 < loaded && loaded < item && item <= 16 ? loaded : item;
  const gp_tuning *tuning = bytes > 8 ? &wide : item > 8 ? &widened : &narrow;
  const int64_t in_flight = gp_min(MOST_BYTES_IN_FLIGHT / gp_max(loaded, 1), 64);
  const int64_t most_items = bytes < item ? gp_unrolled_items(request, item > 8 ? 32 : 64)
                                          : gp_affordable_items(request, in, tuning, in_flight);
  gp_variant *reduce = &variants[IN_TILES];
  *reduce = gp_shape_tile("reduce", "algorithms/reduce.cuh", tuning, bytes, most_items);
  // These would spill, and so be compiled twice.
  if (item > 32 && reduce->min_blocks > 3) reduce->min_blocks = 3;
  if (gp_may_be_slow(in)) variants[SPREAD] = gp_spread_tile(*reduce);
}

static void launch(gp_launcher *launcher) {
  const gp_node *in = launcher->request->reduce.in;
  const bool is_spread = launcher->length <= GP_LONGEST_SPREAD && gp_may_be_slow(in);
  const gp_kernel kernel = gp_kernel_for(launcher, is_spread ? SPREAD : IN_TILES);
  const int64_t item = in->type->size;
  const int64_t tiles = gp_tiles(launcher, &kernel), wave = kernel.resident_blocks;
  const int64_t blocks = gp_min(tiles > LONG_WAVES * wave ? LONG_BLOCKS : gp_min(tiles, wave),
                                MOST_PARTIAL_BYTES / item);
  if (blocks > 1) {
    launcher->plan.reduce.partials = gp_launch_scratch(launcher, blocks * item);
    gp_use_workspace(launcher, 0);
  }
  if (launcher->request->reduce.answers) launcher->plan.reduce.answer = gp_answer_address(launcher);
  gp_launch_blocks(launcher, &kernel, blocks);
}

const gp_cuda_algorithm gp_cuda_reduce = {list_variants, launch};
