// The names that an operator's helpers take for themselves.
#pragma once

#include "expr/operator.h"

// Whether a struct among them has that name, or their source has it outside all brackets.
bool gp_helpers_declare(const gp_operator *op, const char *name);

enum { GP_MAX_OVERLOADED_NAMES = 128 };

// Lists the built-in functions that they define too, and that can still take other calls. Gives how
// many there are.
int gp_overloaded_names(gp_context *context, const gp_operator *op, const char **names,
                        int *lengths);
