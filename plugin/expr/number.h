// Numbers to and from the bytes of an item, on the host.
#pragma once

#include "expr/type.h"

int64_t gp_load_integer(const gp_type *type, const void *item);
void gp_store_integer(const gp_type *type, void *item, int64_t value);
double gp_load_float(const gp_type *type, const void *item);
// Both round to nearest, once.
void gp_store_float(const gp_type *type, void *item, double value);
void gp_store_integer_as_float(const gp_type *type, void *item, int64_t value);
