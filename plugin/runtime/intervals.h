// An interval tree: finds the ranges of addresses that overlap one, in logarithmic time.
#pragma once

#include <stdint.h>

// It is a part of whatever has the addresses. The caller sets the first two.
typedef struct gp_interval {
  uintptr_t start, end;
  uintptr_t furthest_end; // in its subtree
  struct gp_interval *children[2];
} gp_interval;

// Both give the new root.
gp_interval *gp_interval_insert(gp_interval *root, gp_interval *added);
gp_interval *gp_interval_remove(gp_interval *root, const gp_interval *removed);

typedef void gp_interval_visitor(gp_interval *found, void *closure);
void gp_visit_overlaps(gp_interval *root, uintptr_t start, uintptr_t end,
                       gp_interval_visitor *visit, void *closure);
