// Whether what a call writes is also something that it reads, or writes twice.
#pragma once

#include "expr/node.h"

// NULLs are skipped.
typedef struct gp_uses {
  gp_node *outputs[9];
  gp_node *in_place[3]; // inputs that an output may replace, item for item
  gp_node *inputs[4];   // the other views, and operators
} gp_uses;

// Fails on any overlap that is not in place. A count that the call also writes is copied first,
// so that all its work sees the old value.
void gp_check_uses(gp_context *context, const gp_uses *uses);
// Whether writing `output` may change what `input` reads.
bool gp_overlaps(gp_context *context, const gp_node *output, const gp_node *input);
// Copies the counts that an operator reads and may also write.
void gp_snapshot_written_counts(gp_context *context, const gp_node *op, const gp_node *length);
// Where kernels are to read the count at `address`.
void *gp_count_address(const gp_context *context, void *address);
