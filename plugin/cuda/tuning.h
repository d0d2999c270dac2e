// The one table of tuning numbers, and the tiles that follow from them.
#pragma once

#include "core/device.h"
#include "core/request.h"

// A thread takes `bytes` of a tile's items, and loads them in runs of `run_bytes`.
typedef struct gp_tuning {
  int threads, bytes, run_bytes, longest_run, blocks, look_back;
} gp_tuning;

typedef struct gp_tuning_table {
  gp_tuning copying, reducing, reducing_wide, scanning, scanning_wide, compacting, reducing_runs,
      segmenting, tallying;
  gp_tuning radix_block, radix_small, radix_narrow, radix_wide, radix_ties;
  gp_tuning sampling, dealing, dealing_wide, finishing, finishing_wide;
  gp_tuning ranking, merging, multiway;
} gp_tuning_table;

extern const gp_tuning_table gp_tunings;

enum { GP_KIB = 1024 };

// The most that one block may use, less room for a kernel's own variables.
int gp_shared_memory(int arch);
// A narrow field takes a whole register.
int64_t gp_register_bytes(const gp_type *type);

gp_variant gp_shape_tile(const char *name, const char *header, const gp_tuning *from,
                         int64_t item_bytes, int64_t most_items);
// A tile whose items are read through views; fewer of them if those are wide or heavy.
gp_variant gp_view_tile(const gp_request *request, const char *name, const char *header,
                        const gp_tuning *from, int64_t item_bytes, int64_t most_items);
// The same tile, for a kernel that counts into shared memory.
gp_variant gp_tally_tile(gp_variant variant, int arch);
