// Statements for each index: see kernels/cuda/algorithms/each.cuh.
#include "cuda/algorithms.h"

#include "expr/cost.h"

enum { PLAIN, IN_ROWS, IN_VECTORS };
enum { THREADS = 256, BYTES_PER_THREAD = 64, MOST_ROWS = 16, MOST_UNROLLED_TOKENS = 1024 };
enum { PACKED_BYTES_PER_THREAD = 96 };
// With fewer items, a thread for each does not fill the GPU.
enum { FEWEST_IN_ROWS = 1 << 19 };

typedef struct held_items {
  int64_t loaded_bytes, bytes, packed_bytes, widest, widest_coalesced;
  bool has_nearby; // then nothing is held, and the rows are not unrolled
} held_items;

static held_items held_by(const gp_node *op) {
  held_items all = {0};
  for (int k = 0; k < op->child_count; k++) {
    const gp_access access = gp_access_of(op->children[k]);
    if (access == GP_ANYWHERE || access == GP_OWN_AT_TIMES) continue;
    const gp_traffic item = gp_traffic_of(op->children[k]->children[0]);
    all.loaded_bytes += access == GP_OWN_ASSIGNED ? 0 : item.bytes;
    all.has_nearby |= access == GP_NEARBY;
    if (access == GP_NEARBY) continue;
    all.bytes += gp_register_bytes(op->children[k]->type);
    all.packed_bytes += item.bytes;
    all.widest = gp_max(all.widest, op->children[k]->type->kind == GP_STRUCT ? item.bytes : 0);
    all.widest_coalesced = gp_max(all.widest_coalesced, item.widest_coalesced);
  }
  return all;
}

static int64_t affordable_rows(const gp_node *op) {
  int64_t tokens = 1;
  for (int k = 0; op->op && k < op->op->source_count; k++)
    tokens += op->op->sources[k]->token_count;
  const int64_t most = gp_min(op->op ? gp_affordable_copies(op->op) : 1, MOST_ROWS);
  return gp_min(MOST_UNROLLED_TOKENS / tokens, most);
}

static int rows_for(const gp_node *op, held_items held) {
  if (held.has_nearby) return held.loaded_bytes <= 4 ? 12 : 8; // all of which is prefetched
  const int64_t bytes = gp_max(gp_max(held.loaded_bytes, held.bytes / 2), 2);
  const int64_t rows = gp_min(BYTES_PER_THREAD / bytes, affordable_rows(op));
  return held.loaded_bytes + held.bytes ? (int)gp_max(rows, 1) : 1;
}

// In vectors, narrow items share their registers.
static int packed_rows_for(const gp_node *op, held_items held) {
  const int64_t rows = PACKED_BYTES_PER_THREAD / gp_max(held.packed_bytes, 1);
  return (int)gp_max(gp_min(rows, affordable_rows(op)), 1);
}

static bool can_hold(held_items held) { return held.bytes <= 2 * (int64_t)GP_LARGEST_HELD_ITEM; }

// How many neighbours a thread should take. Bytes and halves are slow to move one at a time, but
// any buffer that is not held wants the threads' indexes side by side.
static int vector_for(const gp_node *op, int rows) {
  int64_t narrowest = 4, widest = 1;
  for (int k = 0; k < op->child_count; k++) {
    const gp_node *parameter = op->children[k];
    if (parameter->child_count == 0) continue;
    if (gp_access_of(parameter) < GP_OWN || !gp_is_number(parameter->type)) return 1;
    narrowest = gp_min(narrowest, parameter->type->size);
    widest = gp_max(widest, parameter->type->size);
  }
  int vector = narrowest < 4 ? (int)(16 / widest) : 1;
  while (vector > rows) vector /= 2;
  return vector;
}

static bool are_aligned(const gp_node *op) {
  for (int k = 0; k < op->child_count; k++)
    if (op->children[k]->child_count > 0 && !op->children[k]->children[0]->aligned) return false;
  return true;
}

static void list_variants(const gp_request *request, int arch, gp_variant *variants) {
  (void)arch;
  const held_items held = held_by(request->each.op);
  const int rows = rows_for(request->each.op, held);
  gp_variant tile = {.name = "each",
                     .header = "algorithms/each.cuh",
                     .threads = THREADS,
                     .items_per_thread = 1,
                     .vector_items = 1,
                     .min_blocks = 1};
  variants[PLAIN] = tile;
  if (!can_hold(held)) return;
  tile.name = "each_in_rows";
  tile.shared_bytes = held.has_nearby ? 0 : gp_coalescing_bytes(THREADS, held.widest_coalesced);
  if (held.widest && !held.has_nearby) variants[PLAIN] = tile; // even one struct moves faster whole
  tile.items_per_thread = rows;
  if (held.has_nearby && gp_affordable_copies(request->each.op->op) >= MOST_ROWS)
    tile.min_blocks = 5;
  if (rows > 1) variants[IN_ROWS] = tile;
  const int packed = packed_rows_for(request->each.op, held);
  tile.vector_items = vector_for(request->each.op, packed);
  tile.items_per_thread = packed / tile.vector_items * tile.vector_items;
  if (tile.vector_items > 1) variants[IN_VECTORS] = tile;
}

static void launch(gp_launcher *launcher) {
  const gp_node *op = launcher->request->each.op;
  const bool is_long = launcher->length >= FEWEST_IN_ROWS;
  const held_items held = is_long ? held_by(op) : (held_items){0};
  const int rows = is_long && can_hold(held) ? rows_for(op, held) : 1;
  const bool has_vectors =
      rows > 1 && vector_for(op, packed_rows_for(op, held)) > 1 && are_aligned(op);
  const gp_kernel kernel = gp_kernel_for(launcher, has_vectors ? IN_VECTORS
                                                   : rows > 1  ? IN_ROWS
                                                               : PLAIN);
  gp_launch_tiles(launcher, &kernel);
}

const gp_cuda_algorithm gp_cuda_each = {list_variants, launch};
