// Finding a module's kernels and variables.
#pragma once

#include "module/catalogue.h"

// Adds the names of what look like plain kernels in C++ source, each with its zero. Macros,
// conditions and namespaces can all prove it wrong.
void gp_guess_kernels(const char *source, gp_text *names);

// Drafts all that PTX declares, but for the kernels' parameters and resources.
void gp_reflect_ptx(const char *ptx, gp_draft *draft);
