// The sorts, all stable.
#pragma once

#include "prim/call.h"

// `values` may be NULL.
gp_results gp_sort(gp_context *context, gp_node *x, gp_node *values, const gp_options *options);
gp_results gp_segmented_sort(gp_context *context, gp_node *x, gp_node *offsets,
                             const gp_options *options);
gp_results gp_argsort(gp_context *context, gp_node *x, const gp_options *options);

// The keys by which `x` is to be sorted: itself, or the option `by`. Both get their shared count.
gp_node *gp_sort_keys(gp_context *context, gp_node **x, const gp_options *options);

// The type in which the offsets of these keys are sorted.
static inline const gp_type *gp_offset_type(const gp_node *keys) {
  return keys->length > UINT32_MAX ? &gp_i64 : &gp_u32;
}

// What is sorted, and where it goes. A NULL sink drops the items; a sink may be an input, in place.
typedef struct gp_sorting {
  gp_node *keys, *keys_sink, *values, *values_sink;
  gp_node *less;     // without it, keys go by the options `descending` and `bits`
  gp_node *segments; // NULL if there are none
  bool by_position;  // `values` is a range of integers that rises by 1 from `origin`
  int64_t origin;
} gp_sorting;

void gp_run_sort(gp_context *context, gp_sorting work, const gp_options *options);
