#include "cuda/tuning.h"

// Measured on an H100. Other GPUs differ only where shared memory or registers demand it.
// clang-format off
const gp_tuning_table gp_tunings = {
  //                 threads bytes run_bytes longest_run blocks look_back
  .copying        = {256,    64,   16,       16,         4,     0},
  .reducing       = {256,    256,  32,       16,         2,     0},
  .reducing_wide  = {256,    128,  64,       16,         4,     0},
  .scanning       = {512,    112,  16,       16,         3,     2},
  .scanning_wide  = {512,    176,  16,       16,         2,     2},
  .compacting     = {512,    144,  16,       16,         2,     2},
  .reducing_runs  = {512,    160,  32,       4,          2,     2},
  .segmenting     = {256,    64,   32,       16,         4,     4},
  .tallying       = {1024,   64,   16,       16,         1,     0},
  .radix_block    = {512,    64,   0,        1,          1,     0},
  .radix_small    = {256,    64,   0,        1,          2,     16},
  .radix_narrow   = {512,    104,  0,        1,          2,     2},
  .radix_wide     = {512,    256,  0,        1,          1,     4},
  .radix_ties     = {256,    64,   0,        1,          4,     0},
  .sampling       = {1024,   128,  0,        1,          1,     0},
  .dealing        = {512,    160,  0,        1,          2,     0},
  .dealing_wide   = {1024,   132,  0,        1,          1,     0},
  .finishing      = {256,    100,  0,        1,          3,     0},
  .finishing_wide = {256,    200,  0,        1,          2,     0},
  .ranking        = {512,    64,   0,        1,          1,     0},
  .merging        = {256,    68,   0,        1,          4,     0},
  .multiway       = {512,    92,   0,        1,          2,     0},
};
// clang-format on

enum { LARGEST_FAST_ITEM = 64 };

int gp_shared_memory(int arch) {
  return (arch == 90 || arch / 10 == 10 ? 200 : arch == 80 ? 150 : arch == 75 ? 56 : 90) * GP_KIB;
}

static int power_of_two_below(int64_t limit) {
  return 1 << (63 - __builtin_clzll((uint64_t)gp_max(limit, 1)));
}

int64_t gp_register_bytes(const gp_type *type) {
  int64_t bytes = 0;
  for (int k = 0; k < type->field_count; k++)
    bytes += gp_max(type->fields[k].count, 1) * gp_register_bytes(type->fields[k].type);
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

int64_t how_many(int64_t room, int64_t item_bytes) { return room / gp_max(item_bytes, 1); }

gp_variant gp_shape_tile(const char *name, const char *header, const gp_tuning *from,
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

gp_variant gp_view_tile(const gp_request *request, const char *name, const char *header,
                        const gp_tuning *from, int64_t item_bytes, int64_t most_items) {
  const int heavy = request_weight(request);
  const gp_node *in = gp_request_node(request, "in"), *keys = gp_request_node(request, "keys");
  const int64_t held = gp_register_bytes(in->type) + (keys ? gp_register_bytes(keys->type) : 0);
  most_items = gp_min(most_items, how_many(2 * (int64_t)from->bytes, bytes_in_flight(in)));
  if (held > 4) most_items = gp_min(most_items, from->bytes / held);
  if (heavy > 0) most_items = gp_min(most_items, gp_max(64 / heavy, heavy < 32 ? 4 : 1));
  return gp_shape_tile(name, header, from, item_bytes, most_items);
}

gp_variant gp_tally_tile(gp_variant variant, int arch) {
  variant.shared_bytes = gp_shared_memory(arch);
  return variant;
}
