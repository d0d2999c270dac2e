#include "cuda/tuning.h"

#include "core/request.h"
#include "core/view.h"

// A thread takes `bytes` of a tile's items, and loads them in runs of `run_bytes`.
typedef struct tuning {
  int threads, bytes, run_bytes, longest_run, blocks, look_back;
} tuning;

// Measured on an H100. Other GPUs differ only where shared memory or registers demand it.
// clang-format off
static const tuning
  //                threads bytes run_bytes longest_run blocks look_back
  copying        = {256,    64,   16,       16,         4,     0},
  reducing       = {256,    256,  32,       16,         2,     0},
  reducing_wide  = {256,    128,  64,       16,         4,     0},
  scanning       = {512,    112,  16,       16,         3,     2},
  scanning_wide  = {512,    176,  16,       16,         2,     2},
  compacting     = {512,    144,  16,       16,         2,     2},
  reducing_runs  = {512,    160,  32,       4,          2,     2},
  segmenting     = {256,    64,   32,       16,         4,     4},
  tallying       = {1024,   64,   16,       16,         1,     0},
  radix_block    = {512,    64,   0,        1,          1,     0},
  radix_small    = {256,    64,   0,        1,          2,     16},
  radix_narrow   = {512,    104,  0,        1,          2,     2},
  radix_wide     = {512,    256,  0,        1,          1,     4},
  radix_ties     = {256,    64,   0,        1,          4,     0},
  sampling       = {1024,   128,  0,        1,          1,     0},
  dealing        = {512,    160,  0,        1,          2,     0},
  dealing_wide   = {1024,   156,  0,        1,          1,     0},
  finishing      = {256,    100,  0,        1,          3,     0},
  finishing_wide = {256,    200,  0,        1,          2,     0},
  ranking        = {512,    64,   0,        1,          1,     0},
  merging        = {256,    68,   0,        1,          4,     0},
  multiway       = {512,    68,   0,        1,          3,     0};
// clang-format on

enum { KIB = 1024, LARGEST_FAST_ITEM = 64 };

// The most that one block may use, less room for a kernel's own variables.
static int shared_memory(int arch) {
  return (arch == 90 || arch / 10 == 10 ? 200 : arch == 80 ? 150 : arch == 75 ? 56 : 90) * KIB;
}

static int power_of_two_below(int64_t limit) {
  return 1 << (63 - __builtin_clzll((uint64_t)gp_max(limit, 1)));
}

// A narrow field takes a whole register.
static int64_t register_bytes(const gp_type *type) {
  int64_t bytes = 0;
  for (int k = 0; k < type->field_count; k++)
    bytes += gp_max(type->fields[k].count, 1) * register_bytes(type->fields[k].type);
  return gp_max(bytes, gp_round_up(type->size, 4));
}

// The bytes that reading one item of a view brings in, if more than the item's own.
static int64_t bytes_in_flight(const gp_node *view) {
  int64_t bytes = 0;
  for (int k = 0; k < view->child_count; k++)
    if (gp_child_use(view, k) == 's') bytes += bytes_in_flight(view->children[k]);
  const bool is_part = view->form->flags & GP_PART;
  return gp_max(bytes, is_part ? 1 : view->type->size);
}

// How much code it takes to reach one item. Unrolling multiplies it, and compile time with it.
static int weight(const gp_node *node) {
  if (node->form->flags & GP_SELDOM_READ) return 0;
  int total = node->op ? 2 : node->form->flags & GP_HAS_REPORTER ? 4 : 0;
  for (int k = 0; k < node->child_count; k++) total += weight(node->children[k]);
  return total + (node->child_count > 0 && node->views > 8);
}

static int request_weight(const gp_request *request) {
  int total = 0;
  for (const gp_slot *slot = request->slots; slot < request->slots + GP_MAX_SLOTS; slot++)
    if (slot->node) total += weight(slot->node) - (slot->node->op ? 2 : 0);
  return total;
}

static int64_t how_many(int64_t room, int64_t item_bytes) { return room / gp_max(item_bytes, 1); }

static gp_variant shape_tile(const char *name, const char *header, const tuning *from,
                             int64_t item_bytes, int64_t most_items) {
  const int64_t items = gp_max(gp_min(how_many(from->bytes, item_bytes), most_items), 1);
  const int run = power_of_two_below(
      gp_min(gp_min(how_many(from->run_bytes, item_bytes), from->longest_run), items));
  const bool is_large = item_bytes > LARGEST_FAST_ITEM;
  return (gp_variant){.name = name,
                      .header = header,
                      .threads = from->threads,
                      .rows = (int)(items / run),
                      .run = run,
                      .blocks = is_large ? 1 : from->blocks,
                      .look_back = is_large ? 1 : from->look_back,
                      .offset_bytes = 4};
}

// A tile whose items are read through views; fewer of them if those are wide or heavy.
static gp_variant view_tile(const gp_request *request, const char *name, const char *header,
                            const tuning *from, int64_t item_bytes, int64_t most_items) {
  const int heavy = request_weight(request);
  const gp_node *in = gp_request_node(request, "in"), *keys = gp_request_node(request, "keys");
  const int64_t held = register_bytes(in->type) + (keys ? register_bytes(keys->type) : 0);
  most_items = gp_min(most_items, how_many(2 * (int64_t)from->bytes, bytes_in_flight(in)));
  if (held > 4) most_items = gp_min(most_items, from->bytes / held);
  if (heavy > 0) most_items = gp_min(most_items, gp_max(64 / heavy, heavy < 32 ? 4 : 1));
  return shape_tile(name, header, from, item_bytes, most_items);
}

// For kernels that hold their whole tile in shared memory.
static gp_variant staged(gp_variant variant, int64_t item_bytes, int arch) {
  const int most = shared_memory(arch) / (arch == 75 ? 1 : 2);
  variant.rows = (variant.rows - 1) | 1;
  // Without an H100's shared memory and its 2,048 threads, halved blocks fit better.
  if (shared_memory(arch) < 150 * KIB && variant.threads > 256) variant.threads /= 2;
  while (variant.threads > 32 && gp_tile_items(&variant) * item_bytes > (int64_t)most)
    variant.threads /= 2;
  variant.shared_bytes = (int)(gp_tile_items(&variant) * item_bytes);
  return variant;
}

static gp_variant tally(gp_variant variant, int arch) {
  variant.shared_bytes = shared_memory(arch);
  return variant;
}

static int merge_tile_bytes(const gp_variant *tile, int64_t item) {
  return (int)((gp_tile_items(tile) + tile->rows + 1) * item + (int64_t)4 * tile->threads +
               GP_MAX_ALIGN);
}

bool gp_can_bucket(const gp_request *request) {
  return !gp_request_number(request, "has_values") &&
         gp_request_node(request, "keys")->type->size >= 4;
}

static void bucket_variants(int64_t key, int arch, gp_variant *variants) {
  gp_variant *deal = &variants[GP_BUCKET_DEAL], *finish = &variants[GP_BUCKET_FINISH];
  variants[GP_BUCKET_SAMPLE] = shape_tile("bucket_sample", "bucket_plan.cuh", &sampling, 8, 16);
  variants[GP_BUCKET_COUNT] =
      tally(shape_tile("bucket_count", "bucket_plan.cuh", &tallying, key, 16), arch);
  *deal = shape_tile("bucket_deal", "bucket_sort.cuh", key == 8 ? &dealing_wide : &dealing, key + 4,
                     40);
  if (arch != 90) deal->threads = 512, deal->rows -= 3; // other code needs more registers
  *finish = shape_tile("bucket_finish", "bucket_sort.cuh", key == 8 ? &finishing_wide : &finishing,
                       key, 31);
  while (merge_tile_bytes(finish, key) + 32 * finish->threads > shared_memory(arch))
    finish->threads /= 2;
  deal->shared_bytes = (int)(gp_tile_items(deal) * key);
  finish->shared_bytes = merge_tile_bytes(finish, key);
}

static gp_variant radix_tile(const char *name, const tuning *from, int64_t in_registers,
                             int64_t most_items, int64_t item_bytes) {
  gp_variant tile = shape_tile(name, "radix.cuh", from, in_registers, most_items);
  tile.shared_bytes =
      (int)(tile.threads / 32 * GP_RADIX * 4 + gp_tile_items(&tile) * item_bytes + 64);
  return tile;
}

static int radix_variants(const gp_request *request, int arch, gp_variant *variants) {
  const gp_type *key_type = gp_request_node(request, "keys")->type;
  const gp_type *value_type =
      gp_request_number(request, "has_values") ? gp_request_node(request, "values")->type : NULL;
  const int64_t key = key_type->size, item = key + (value_type ? value_type->size : 0);
  const int64_t in_registers =
      register_bytes(key_type) + (value_type ? register_bytes(value_type) : 0);
  tuning large = in_registers > 4 ? radix_wide : radix_narrow;
  if (arch != 90) large.bytes = (int)gp_min(large.bytes, 208); // other code needs more registers
  if (shared_memory(arch) < 200 * KIB) {
    large.threads /= 2;
    large.bytes = (int)gp_min(large.bytes, (shared_memory(arch) - 10 * KIB) / large.threads);
  }

  variants[GP_RADIX_BLOCK] = radix_tile("radix_block", &radix_block, in_registers, 8, item);
  variants[GP_RADIX_SORT_AT_ONCE] = radix_tile("radix_sort", &radix_small, in_registers, 12, item);
  variants[GP_RADIX_COUNT] =
      tally(shape_tile("radix_count", "radix.cuh", &tallying, key, 16), arch);
  variants[GP_RADIX_PASSES] = radix_tile("radix_passes", &large, in_registers, 40, item);
  variants[GP_RADIX_HUGE_PASSES] = variants[GP_RADIX_PASSES];
  variants[GP_RADIX_HUGE_PASSES].offset_bytes = 8;
  int count = GP_BUCKET_SAMPLE;
  if (gp_can_bucket(request)) {
    bucket_variants(key, arch, variants);
    count = GP_BUCKET_FINISH + 1;
  }
  if (key == 8) variants[count++] = shape_tile("radix_ties", "radix.cuh", &radix_ties, key, 8);
  return count;
}

static gp_variant merge_tile(const gp_request *request, const char *name, const char *header,
                             const tuning *from, int64_t item) {
  gp_variant tile = view_tile(request, name, header, from, gp_round_up(item, 4), 31);
  tile.rows = (tile.rows - 1) | 1;
  while (tile.threads > 32 && gp_tile_items(&tile) * item > (int64_t)48 * KIB) tile.threads /= 2;
  tile.shared_bytes = merge_tile_bytes(&tile, item);
  return tile;
}

static int merge_sort_variants(const gp_request *request, int64_t item, int arch,
                               gp_variant *variants) {
  gp_variant *rank = &variants[GP_RANK_ITEMS];
  *rank = view_tile(request, "rank_items", "ranking.cuh", &ranking, gp_round_up(item, 4),
                    arch == 75 ? 12 : 16);
  rank->shared_bytes = (int)(gp_tile_items(rank) * (item + 4));
  variants[GP_MERGE_SORT_AT_ONCE] =
      merge_tile(request, "merge_sort", "merge_sort.cuh", &merging, item);
  if (gp_request_number(request, "segmented")) return GP_MERGE_SORT_AT_ONCE + 1;
  variants[GP_SORT_TILES] = merge_tile(request, "sort_tiles", "multiway.cuh", &multiway, item);
  variants[GP_SPLIT_MERGES] = (gp_variant){"split_merges", "multiway.cuh", 256, 1, 1, .blocks = 1};
  variants[GP_MERGE_TILES] = variants[GP_SORT_TILES];
  variants[GP_MERGE_TILES].name = "merge_tiles";
  return GP_MERGE_TILES + 1;
}

static int engine_variants(const gp_request *request, int arch, gp_variant *variants) {
  const gp_node *in = gp_request_node(request, "in");
  const int64_t item = in ? in->type->size : 1, segmented = gp_request_number(request, "segmented");
  switch (request->engine) {
  case GP_EACH:
    variants[0] = (gp_variant){"each", "elementwise.cuh", 256, 1, 1, .blocks = 1};
    return 1;
  case GP_COPY:
    variants[0] = view_tile(request, "copy", "elementwise.cuh", &copying, item, 16);
    return 1;
  case GP_REDUCE:
    variants[0] =
        view_tile(request, "reduce", "reduce.cuh", item > 8 ? &reducing_wide : &reducing, item, 64);
    return 1;
  case GP_SCAN:
    variants[0] =
        staged(view_tile(request, "scan", "scan.cuh", item > 8 ? &scanning_wide : &scanning, item,
                         segmented ? 20 : 64),
               item + segmented, arch);
    return 1;
  case GP_COMPACT:
    variants[0] =
        staged(view_tile(request, "compact", "compact.cuh", &compacting, item, 64), item, arch);
    return 1;
  case GP_REDUCE_RUNS: {
    const int64_t entry = gp_request_node(request, "keys")->type->size + item;
    variants[0] = staged(
        view_tile(request, "reduce_runs", "compact.cuh", &reducing_runs, entry, 64), entry, arch);
    variants[1] = variants[0];
    variants[1].offset_bytes = 8;
    return 2;
  }
  case GP_SEGMENTED_REDUCE:
    variants[0] = view_tile(request, "segmented_reduce", "segmented.cuh", &segmenting, item, 32);
    if (item > 8) variants[0].look_back = 1;
    return 1;
  case GP_HISTOGRAM:
    variants[0] =
        tally(view_tile(request, "histogram", "histogram.cuh", &tallying, item, item == 1 ? 64 : 8),
              arch);
    return 1;
  case GP_RADIX_SORT: return radix_variants(request, arch, variants);
  case GP_MERGE_SORT: return merge_sort_variants(request, item, arch, variants);
  default: variants[0] = merge_tile(request, "merge", "merge.cuh", &merging, item); return 1;
  }
}

static bool has_readonly_hint(const gp_node *node) {
  bool found = node->memory && node->constant == GP_READONLY;
  for (int k = 0; k < node->child_count; k++) found |= has_readonly_hint(node->children[k]);
  return found;
}

int gp_cuda_variants(const gp_request *request, int arch, gp_variant *variants) {
  // What a kernel reads as read-only must be so from its start, and not just from its wait.
  bool may_start_early = true;
  for (const gp_slot *slot = request->slots; slot < request->slots + GP_MAX_SLOTS; slot++)
    may_start_early &= !slot->node || !has_readonly_hint(slot->node);
  const int count = engine_variants(request, arch, variants);
  for (int k = 0; k < count; k++) variants[k].may_start_early = may_start_early;
  return count;
}
