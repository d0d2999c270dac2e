// Reductions to one value.
#pragma once

#include "common/abi.h"
#include "prim/fold.h"

// An item on the host, or none.
typedef struct gp_answer {
  const gp_type *type; // NULL: none
  int64_t position;
  _Alignas(8) unsigned char item[GP_MAX_ITEM_BYTES];
} gp_answer;

// With the option `out`, writes there and gives no answer; otherwise waits for one.
void gp_reduce(gp_context *context, gp_node *x, const gp_operator *op, const gp_options *options,
               gp_answer *answer);
// Of numbers, with no option but `base`.
void gp_arg_extreme(gp_context *context, gp_node *x, bool largest, const gp_options *options,
                    gp_answer *answer);
void gp_find(gp_context *context, gp_node *x, const gp_operator *predicate,
             const gp_options *options, gp_answer *answer);

// The fold of gp_arg_extreme, to a pair of an item and its offset.
gp_fold gp_extreme_fold(gp_context *context, gp_node *x, bool largest);

// Queues a fold whose total goes to a new one-item buffer, which holds zeros if there is none.
gp_node *gp_reduce_on_device(gp_context *context, const gp_fold *fold);
// Fails if a count of all of `x` would wrap in the options `type` or `out`.
void gp_check_room_to_count(gp_context *context, const gp_node *x, const gp_options *options);
