#include "cuda/tuning.h"

#include "cuda/plan.h"

// Past this size an item needs all the registers that a thread can have.
enum { LARGEST_FAST_ITEM = 64 };

const gp_tuning gp_counting = {
    .threads = 1024, .bytes_per_thread = 64, .vector_bytes = 16, .min_blocks = 1};

// sm_80 has more, but its cubins in a bundle also run on sm_86 and sm_89.
int gp_shared_memory(int arch) {
  return (arch == 90 || arch / 10 == 10 ? 220 : arch == 75 ? 56 : 90) * GP_KIB;
}

static int power_of_two_below(int64_t limit) {
  return 1 << (63 - __builtin_clzll((uint64_t)gp_max(limit, 1)));
}

static int odd_below(int limit) { return (limit - 1) | 1; }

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
    if (gp_is_in_step(view, k)) bytes += bytes_in_flight(view->children[k]);
  const bool is_part = view->kind->flags & GP_PART;
  return gp_max(bytes, is_part ? 1 : view->type->size);
}

gp_traffic gp_traffic_of(const gp_node *view) {
  const int64_t own = view->memory || view->kind->flags & GP_SCATTERS ? view->type->size : 0;
  const bool is_packet = own <= 16 && (own & (own - 1)) == 0;
  const bool is_coalesced = gp_is_buffer(view) && !is_packet && own <= GP_LARGEST_COALESCED_ITEM;
  gp_traffic all = {own, own, is_coalesced ? own : 0};
  for (int k = 0; k < view->child_count; k++) {
    if (!gp_is_in_step(view, k)) continue;
    const gp_traffic part = gp_traffic_of(view->children[k]);
    all = (gp_traffic){all.bytes + part.bytes, gp_max(all.widest, part.widest),
                       gp_max(all.widest_coalesced, part.widest_coalesced)};
  }
  return all;
}

int gp_coalescing_bytes(int threads, int64_t item_bytes) {
  return item_bytes ? threads * (int)(item_bytes + 16) : 0;
}

// How much code it takes to reach one item. Unrolling multiplies it, and compile time with it.
static int weight(const gp_node *node) {
  if (node->kind->flags & GP_SELDOM_READ) return 0;
  int total = node->op ? 2 : node->kind->flags & GP_HAS_REPORTER ? 4 : 0;
  for (int k = 0; k < node->child_count; k++) total += weight(node->children[k]);
  return total + (node->child_count > 0 && node->views > 8);
}

// The tunings already allow for an algorithm's own operator, and it reads its lengths once.
static int request_weight(const gp_request *request) {
  int total = 0;
  GP_FOR_SLOTS(k, request) {
    const gp_node *node = gp_node_at(request, k);
    if (node && node->kind != &gp_length_kind) total += weight(node) - (node->op ? 2 : 0);
  }
  return total;
}

static int64_t how_many(int64_t room, int64_t item_bytes) { return room / gp_max(item_bytes, 1); }

gp_variant gp_shape_tile(const char *name, const char *header, const gp_tuning *from,
                         int64_t item_bytes, int64_t most_items) {
  const int64_t items = gp_max(gp_min(how_many(from->bytes_per_thread, item_bytes), most_items), 1);
  const int longest = from->longest_vector ? from->longest_vector : GP_LONGEST_VECTOR;
  const int vector =
      power_of_two_below(gp_min(gp_min(how_many(from->vector_bytes, item_bytes), longest), items));
  const bool is_large = item_bytes > LARGEST_FAST_ITEM;
  return (gp_variant){.name = name,
                      .header = header,
                      .threads = from->threads,
                      .items_per_thread = (int)(items / vector * vector),
                      .vector_items = vector,
                      .min_blocks = is_large ? 1 : from->min_blocks,
                      .look_back = is_large ? 1 : from->look_back,
                      .offset_bytes = 4};
}

int64_t gp_unrolled_items(const gp_request *request, int64_t most_items) {
  const int heavy = request_weight(request);
  return heavy > 0 ? gp_min(most_items, gp_max(64 / heavy, heavy < 32 ? 4 : 1)) : most_items;
}

int64_t gp_affordable_items(const gp_request *request, const gp_node *in, const gp_tuning *from,
                            int64_t most_items) {
  const int64_t held = gp_register_bytes(in->type), room = from->bytes_per_thread;
  most_items = gp_min(most_items, how_many(2 * room, bytes_in_flight(in)));
  if (held > 4) most_items = gp_min(most_items, room / held);
  return gp_unrolled_items(request, most_items);
}

gp_variant gp_spread_tile(gp_variant variant) {
  variant.items_per_thread = variant.vector_items = 1;
  return variant;
}

gp_variant gp_staged_tile(gp_variant variant, int64_t item_bytes, int arch) {
  const int most = gp_shared_memory(arch) / (arch == 75 ? 1 : 2);
  // An odd number of vectors keeps lanes on different banks.
  variant.items_per_thread =
      odd_below(variant.items_per_thread / variant.vector_items) * variant.vector_items;
  // Without an H100's shared memory and its 2,048 threads, halved blocks fit better.
  if (gp_shared_memory(arch) < 150 * GP_KIB && variant.threads > 256) variant.threads /= 2;
  while (variant.threads > GP_WARP && gp_tile_items(&variant) * item_bytes > (int64_t)most)
    variant.threads /= 2;
  variant.shared_bytes = (int)(gp_tile_items(&variant) * item_bytes);
  return variant;
}

static int64_t bytes_read(const gp_node *view) {
  return gp_max(gp_traffic_of(view).bytes, view->type->size);
}

// Items may be read twice, so all blocks' tiles together should fit the cache.
static int64_t picks_a_thread(int64_t bytes) { return gp_max(gp_min(how_many(128, bytes), 32), 1); }

gp_variant gp_picking_tile(const char *name, const char *header, const gp_request *request,
                           const gp_node *in, const gp_node *judged, const gp_node *out, int arch) {
  static const gp_tuning picking = {.threads = 512, .bytes_per_thread = 256, .look_back = 2};
  const int64_t bytes = bytes_read(in);
  // Only the judged part is read twice, so a tile may be longer. Past 24 items a thread, that costs
  // more when most are kept than it saves when few are.
  const int64_t by_judged = gp_min(picks_a_thread(bytes_read(judged)), 24);
  const int items = (int)gp_max(picks_a_thread(bytes), by_judged);
  const int at_once =
      power_of_two_below(gp_affordable_items(request, in, &picking, gp_min(items, 8)));
  const int64_t coalesced = gp_traffic_of(out).widest_coalesced;
  const int threads = bytes > LARGEST_FAST_ITEM ? picking.threads / 2 : picking.threads;
  gp_variant tile = {.name = name,
                     .header = header,
                     .threads = threads,
                     .items_per_thread =
                         (bytes > LARGEST_FAST_ITEM ? (int)gp_min(2 * items, 32) : items) /
                         at_once * at_once,
                     .vector_items = at_once,
                     .min_blocks = bytes > GP_LARGEST_COALESCED_ITEM ? 1 : 2,
                     .look_back = picking.look_back,
                     .offset_bytes = 4};
  tile.shared_bytes = 2 * (int)gp_tile_items(&tile) + gp_coalescing_bytes(threads, coalesced);
  while (tile.shared_bytes > gp_shared_memory(arch)) tile.threads /= 2, tile.shared_bytes /= 2;
  return tile;
}

gp_variant gp_counting_tile(const char *name, const char *header, int64_t item_bytes,
                            int64_t most_items, int arch) {
  gp_variant tile = gp_shape_tile(name, header, &gp_counting, item_bytes, most_items);
  tile.shared_bytes = gp_shared_memory(arch);
  return tile;
}

int gp_merge_tile_bytes(const gp_variant *tile, int64_t item_bytes) {
  return (int)(((int64_t)(tile->threads + 1) * tile->items_per_thread + 1) * item_bytes +
               (int64_t)4 * tile->threads + GP_MAX_ALIGN);
}

gp_variant gp_merge_tile(const char *name, const char *header, const gp_tuning *from,
                         const gp_request *request, const gp_node *in) {
  const int64_t item = in->type->size;
  gp_variant tile = gp_shape_tile(name, header, from, gp_round_up(item, 4),
                                  gp_affordable_items(request, in, from, 31));
  tile.items_per_thread = odd_below(tile.items_per_thread);
  while (tile.threads > GP_WARP && gp_tile_items(&tile) * item > (int64_t)48 * GP_KIB)
    tile.threads /= 2;
  tile.shared_bytes = gp_merge_tile_bytes(&tile, item);
  return tile;
}
