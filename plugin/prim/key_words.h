// Keys of several numbers, packed into unsigned words that sort as they do.
#pragma once

#include "prim/call.h"

// Views, the most significant first.
typedef struct gp_key_words {
  gp_node **views;
  int count;
} gp_key_words;

// Goes field by field, and through arrays by element. `reversed` columns of `by` are flipped.
gp_key_words gp_pack_keys(gp_context *context, gp_node *keys, const gp_options *options);
