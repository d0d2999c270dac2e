// What a launch is told beside its request. Read as C and as C++.
#pragma once

#ifdef __cplusplus
#include <gpuprim/common/abi.h>
#else
#include "common/abi.h"
#endif

enum { GP_PHASE_FLAGS = 64, GP_LARGEST_COALESCED_ITEM = 128 };

// In bytes of a key and its total. Larger ones are written from where they lie in a tile.
enum { GP_LARGEST_PACKED_RUN = 24 };

enum { GP_WORKSPACE_COUNTS = 4096 }; // at least one for each value of each digit

// Lives as long as a stream. Every kernel leaves it ready for the next, so nothing is cleared
// between launches. The tiles' look-back statuses follow it.
typedef struct gp_workspace {
  unsigned long long tickets; // the epoch, above 32 bits of tiles taken
  unsigned long long finished_blocks;
  unsigned has_long_groups; // for an expand's second launch; if set in vain, it only costs time
  unsigned taken_tasks, padding[26];
  unsigned finished_tasks, more_padding[31]; // blocks poll it, so it has a cache line to itself
  unsigned flags[GP_PHASE_FLAGS];
  unsigned long long counts[GP_WORKSPACE_COUNTS];
} gp_workspace;

typedef struct gp_radix_pass {
  unsigned char digit, shift, mask, needed, from_input, to_output, is_odd;
  unsigned char by_bucket; // the digit is of the key's bucket, and not of the key
} gp_radix_pass;

// An in-place sort may need a pass that only moves the items back, by a digit of no bits. The list
// ends in a pass that is not needed.
typedef struct gp_radix_schedule {
  unsigned long long starts[GP_MAX_DIGITS + 1][GP_RADIX];
  gp_radix_pass passes[GP_MAX_DIGITS + 2];
} gp_radix_schedule;

enum { GP_BUCKET_CELLS = 1024, GP_MAX_BUCKETS = GP_RADIX * GP_RADIX };

// Bare buckets lose the order of equal keys.
typedef enum gp_bucket_route { GP_NO_BUCKETS, GP_STABLE_BUCKETS, GP_BARE_BUCKETS } gp_bucket_route;

// Each parent has 2^child_bits buckets. A cursor counts its bucket's keys; those that equal its
// witness have a second set of counts, after the first. The cursors of bare buckets then say where
// the next keys go.
typedef struct gp_buckets {
  unsigned long long scale[3];
  unsigned long long first_twins[2]; // the bits of the first zero and the first NaN that were seen
  gp_bucket_route proposed, route;
  unsigned length, parents, child_bits, has_twins, has_witnesses, padding[15];
  unsigned cells[GP_BUCKET_CELLS];
  unsigned parent_cursors[GP_RADIX], cursors[GP_MAX_BUCKETS];
  union {
    unsigned long long witnesses[GP_MAX_BUCKETS / 2]; // until the keys are counted
    unsigned starts[GP_MAX_BUCKETS + 1];
  };
} gp_buckets;

enum { GP_MERGE_WAYS = 8, GP_MOST_MERGE_PASSES = 16 };
enum { GP_RANKED_BY_A_BLOCK = 128, GP_SAMPLES_A_BUCKET = 16 };

// A power of two. Short inputs get small buckets, so that all multiprocessors have some work.
static inline unsigned gp_sample_buckets(unsigned length, unsigned most_mean_items) {
  unsigned buckets = 2;
  while (buckets * (buckets < 128 && most_mean_items > 512 ? 512 : most_mean_items) < length)
    buckets *= 2;
  return buckets;
}

typedef struct gp_reduce_plan {
  void *partials;
  unsigned long long *answer; // host memory, or null
} gp_reduce_plan;

typedef struct gp_segmented_plan {
  long long pieces;
} gp_segmented_plan;

typedef struct gp_radix_plan {
  gp_radix_schedule *schedule;
  gp_buckets *buckets; // null if they are not tried
  void *statuses;
  unsigned pass_items, status_bytes; // of one tile
  unsigned bucket_keys;              // on average
  unsigned capacity, bare_capacity;  // of a block that finishes; 0 if there is none
  int copies_log2;                   // of the digits' counters
  unsigned samples, sample_counters; // buckets share the counters, a power of two, if they are more
  int has_room_for_witnesses;        // in shared memory, and for a counter to each bucket
  int scatter_level;        // 0: keys go to the buckets' parents; 1: from there to the buckets
  unsigned resident_blocks; // of the bare finish
} gp_radix_plan;

typedef struct gp_sample_plan {
  unsigned *disordered;   // whether `less` has shown a fault
  unsigned *splitters;    // their offsets
  unsigned short *pieces; // where each bucket's items start in each tile, a row a bucket
  unsigned tile_items, seed;
} gp_sample_plan;

typedef struct gp_multiway_plan {
  void *from, *to, *stretches;
  unsigned *disordered; // a flag for this pass, and for each later one
  long long run_length;
  int tile_items;
  int tiles_a_warp; // whose stretches it finds
} gp_multiway_plan;

enum { GP_LONGEST_TINY_SEGMENT = 16 }; // of numbers, which one thread sorts

typedef struct gp_merge_plan {
  void *cuts;                  // what crosses the start of each window
  long long *splits;           // null if each tile finds its own
  void *digit_counts;          // of each chunk; null if the chunks are merged
  int *rounds;                 // of merging, that the longest segment needs; -1 for bad offsets
  int window, chunk, capacity; // in items; a chunk is a power of two of windows
} gp_merge_plan;

typedef struct gp_histogram_plan {
  int copies_log2; // of the counters in shared memory; negative if they do not fit
  unsigned slices; // of the bins, each of which has its own blocks
} gp_histogram_plan;

typedef struct gp_shortlist_plan {
  void *threshold;
  long long *counts; // one for each block
  unsigned *marks;   // a bit for each key
} gp_shortlist_plan;

// Of an expand's result. A group of counts with more items than this is long.
enum { GP_LONGEST_PIECE = 4096 };

typedef struct gp_expand_plan {
  long long *ends; // of each group's items
} gp_expand_plan;

typedef struct gp_plan {
  gp_workspace *workspace;
  void *spare, *spare_values; // a sort's second home for its items
  int lane_items; // of a Stage or of Picks; fewer than a lane can take, if the input is short
  unsigned long long tile_reciprocal; // 2^64 over the items of such a tile, rounded up
  union {
    gp_reduce_plan reduce;
    gp_segmented_plan segmented;
    gp_radix_plan radix;
    gp_sample_plan sample;
    gp_multiway_plan multiway;
    gp_merge_plan merge;
    gp_histogram_plan histogram;
    gp_shortlist_plan shortlist;
    gp_expand_plan expand;
  };
} gp_plan;
