// From an algorithm's tuning, and the items of a request, to the shape of a tile.
//
// Tunings stand in their algorithms' files. All were measured on an H100; other GPUs differ only
// where their shared memory or registers demand it.
#pragma once

#include "expr/request.h"
#include "runtime/device.h"

typedef struct gp_tuning {
  int threads;
  int bytes_per_thread;
  int vector_bytes;   // that a thread loads at once; 0 for an item at a time
  int longest_vector; // in items; 0 for the most that alignment allows
  int min_blocks;     // that should fit a multiprocessor together
  int look_back;      // statuses that a lane reads at once
} gp_tuning;

enum { GP_KIB = 1024, GP_WARP = 32 };

// The most that one block may use, less room for a kernel's own variables.
int gp_shared_memory(int arch);
// A narrow field takes a whole register.
int64_t gp_register_bytes(const gp_type *type);

// What one item of a view takes in memory: in all, in its widest buffer, and in the widest of those
// whose structs a warp should store together. Any may be 0.
typedef struct gp_traffic {
  int64_t bytes, widest, widest_coalesced;
} gp_traffic;

gp_traffic gp_traffic_of(const gp_node *view);
// The shared memory in which warps turn such structs into words (tile/words.cuh).
int gp_coalescing_bytes(int threads, int64_t item_bytes);

// `header` defines the kernel `name`. A thread takes at most `most_items`.
gp_variant gp_shape_tile(const char *name, const char *header, const gp_tuning *from,
                         int64_t item_bytes, int64_t most_items);
// How many items a thread can afford, up to `most_items`: fewer if the request's views take much
// code to read.
int64_t gp_unrolled_items(const gp_request *request, int64_t most_items);
// Fewer also if the items of the view `in` take many registers.
int64_t gp_affordable_items(const gp_request *request, const gp_node *in, const gp_tuning *from,
                            int64_t most_items);

// Slow operators (expr/cost.h) need every thread of the GPU. Up to this length whole tiles are too
// few for that, so a thread takes one item at a time.
enum { GP_LONGEST_SPREAD = 1 << 20 };
gp_variant gp_spread_tile(gp_variant variant);
// The same tile, for a kernel that holds all of it in shared memory (tile/stage.cuh).
gp_variant gp_staged_tile(gp_variant variant, int64_t item_bytes, int arch);
// For a kernel that reads `judged` to list some items of `in`, and then copies those to `out`
// (tile/picks.cuh).
gp_variant gp_picking_tile(const char *name, const char *header, const gp_request *request,
                           const gp_node *in, const gp_node *judged, const gp_node *out, int arch);
// For a kernel that counts into a block histogram (tile/block_histogram.cuh).
extern const gp_tuning gp_counting;
gp_variant gp_counting_tile(const char *name, const char *header, int64_t item_bytes,
                            int64_t most_items, int arch);
// For one that merges or sorts the items of `in` by comparison (tile/merge.cuh).
gp_variant gp_merge_tile(const char *name, const char *header, const gp_tuning *from,
                         const gp_request *request, const gp_node *in);
int gp_merge_tile_bytes(const gp_variant *tile, int64_t item_bytes);
