// What a launch is told beside its request. Read as C and as C++.
#pragma once

#ifdef __cplusplus
#include <gpuprim/common/abi.h>
#else
#include "common/abi.h"
#endif

enum { GP_PHASE_FLAGS = 64, GP_LARGEST_COALESCED_ITEM = 128 };

// Lives as long as a stream. Every kernel leaves it ready for the next, so nothing is cleared
// between launches. The tiles' look-back statuses follow it.
typedef struct gp_workspace {
  unsigned long long tickets; // the epoch, above 32 bits of tiles taken
  unsigned long long finished_blocks;
  unsigned taken_tasks, padding[27];
  unsigned finished_tasks, more_padding[31]; // blocks poll it, so it has a cache line to itself
  unsigned flags[GP_PHASE_FLAGS];
  unsigned long long digit_counts[GP_MAX_DIGITS * GP_RADIX];
} gp_workspace;

typedef struct gp_radix_pass {
  unsigned char digit, shift, mask, needed, from_input, to_output, is_odd, padding;
} gp_radix_pass;

// An in-place sort may need a pass that only moves the items back, by a digit of no bits. A list
// ends in a pass that is not needed. The second runs only if skipping the low bits has not paid
// off.
typedef struct gp_radix_schedule {
  unsigned long long starts[GP_MAX_DIGITS + 1][GP_RADIX];
  gp_radix_pass passes[2][GP_MAX_DIGITS + 2];
  unsigned skipped_bits, sort_again;
} gp_radix_schedule;

enum {
  GP_BUCKET_CELLS = 128,
  GP_MAX_BUCKETS = GP_RADIX * GP_RADIX,
  GP_FEWEST_BUCKETED_KEYS = 1 << 17
};

// Each parent has 2^child_bits buckets. Cursors first count keys, and then say where the next go.
typedef struct gp_buckets {
  unsigned long long scale[2];
  unsigned accepted, length, parents, child_bits, padding[24];
  unsigned cells[GP_BUCKET_CELLS];
  unsigned parent_cursors[GP_RADIX], cursors[GP_MAX_BUCKETS], starts[GP_MAX_BUCKETS + 1];
} gp_buckets;

enum { GP_MERGE_WAYS = 8, GP_ENUMERATED_BY_A_BLOCK = 32 };

// A segmented sort keeps this fraction of each tile free, for a segment that ends after it.
enum { GP_SEGMENT_ROOM = 8 };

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
  void *statuses, *spare_keys, *spare_values;
  long long status_words;
  unsigned bucket_keys, bucket_capacity; // on average, and at most
  int is_second_sort; // this launch runs only if skipping the low digits has not paid off
  int copies_log2;    // of the digits' counters
  int may_skip;       // the low digits
  int scatter_level;  // 0: keys go to the buckets' parents; 1: from there to the buckets
} gp_radix_plan;

typedef struct gp_multiway_plan {
  void *from, *to, *stretches;
  unsigned *disordered;
  long long run_length;
  int tile_items;
} gp_multiway_plan;

typedef struct gp_merge_plan {
  void *spare, *cuts;
  long long *splits; // null if each tile finds its own
} gp_merge_plan;

typedef struct gp_histogram_plan {
  int copies_log2; // of the counters in shared memory; negative if they do not fit
} gp_histogram_plan;

typedef struct gp_shortlist_plan {
  void *threshold;
  long long *counts; // one for each warp
  unsigned *marks;   // a bit for each key
} gp_shortlist_plan;

typedef struct gp_plan {
  gp_workspace *workspace;
  union {
    gp_reduce_plan reduce;
    gp_segmented_plan segmented;
    gp_radix_plan radix;
    gp_multiway_plan multiway;
    gp_merge_plan merge;
    gp_histogram_plan histogram;
    gp_shortlist_plan shortlist;
  };
} gp_plan;
