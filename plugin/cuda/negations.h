// Following negated integers through PTX, for one of the errata in cuda/errata.c.
#pragma once

#include <stdbool.h>

// Whether the PTX may compute `min(min(a, -b), c)` of i32, or the same with `max`.
bool gp_nests_negation(const char *ptx);
