// Numbers to and from the bytes of an item, on the host.
#pragma once

#include "expr/type.h"

// Holds every i64 and every u64.
__extension__ typedef __int128 gp_wide_integer;

int64_t gp_load_integer(const gp_type *type, const void *item);
void gp_store_integer(const gp_type *type, void *item, int64_t value);
double gp_load_float(const gp_type *type, const void *item);
// Both round to nearest, once.
void gp_store_float(const gp_type *type, void *item, double value);
void gp_store_integer_as_float(const gp_type *type, void *item, gp_wide_integer value);

// As kernels/common/double_double.hpp has it: the nearest double, and what that leaves over.
typedef struct gp_double_double {
  double nearest, rest;
} gp_double_double;

// `whole` has 64 bits at most, or else a double holds it.
gp_double_double gp_split_integer(gp_wide_integer whole);
// The type of those. No script can name it.
const gp_type *gp_double_double_type(gp_context *context);
static inline bool gp_is_double_double(const gp_type *type) { return type->kind == GP_PAIR; }
