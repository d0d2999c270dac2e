// What a launch is told beside its request. Read as C and as C++.
#pragma once

#ifdef __cplusplus
#include <gpuprim/common/abi.h>
#else
#include "common/abi.h"
#endif

// Lives as long as a stream. Every kernel leaves it ready for the next, so nothing is cleared
// between launches. The tiles' look-back statuses follow it.
typedef struct gp_workspace {
  unsigned long long tickets; // the epoch, above 32 bits of tiles taken
  unsigned long long finished_blocks;
  unsigned long long padding[14];
  unsigned long long digit_counts[GP_MAX_DIGITS * GP_RADIX];
} gp_workspace;

// One pass of a radix sort, as the counting kernel planned it.
typedef struct gp_radix_pass {
  unsigned long long starts[GP_RADIX];
  unsigned shift, mask;
  unsigned char needed, to_output, is_odd;
} gp_radix_pass;

// An in-place sort may need a pass that only moves the items back.
enum { GP_MAX_RADIX_PASSES = GP_MAX_DIGITS + 1 };

// The second list of passes runs only if skipping the low bits has not paid off.
typedef struct gp_radix_schedule {
  gp_radix_pass passes[2 * GP_MAX_RADIX_PASSES];
  unsigned skipped_bits, sort_again;
} gp_radix_schedule;

typedef struct gp_plan {
  gp_workspace *workspace;
  union {
    struct {
      void *partials;
      unsigned long long *answer; // host memory, or null
    } reduce;
    struct {
      long long pieces;
      long long *ended; // for each piece, how many segments end by its end
      void *open;       // and its total of the segment that does not
    } segmented;
    struct {
      gp_radix_schedule *schedule;
      void *statuses, *spare_keys, *spare_values;
      long long status_words;
      int pass, copies_log2, may_skip;
    } radix;
    struct {
      void *from, *to;
      long long *splits;
      unsigned *disordered;
      long long run_length;
    } merge;
    struct {
      int copies_log2; // of the counters in shared memory; negative if they do not fit
    } histogram;
  };
} gp_plan;
