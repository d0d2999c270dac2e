// Which items of its parameters a source uses, so that `each` can keep those in registers.
#pragma once

#include "expr/source.h"

// Fills in the `access` of each mention, `may_use_addresses` and `token_count`.
void gp_find_accesses(gp_context *context, gp_source *source);
