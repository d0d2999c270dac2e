// Known faults of NVIDIA's compiler, recognised in what it has made.
#pragma once

#include "base/text.h"

// Otherwise it is PTX.
bool gp_is_cubin(const gp_text *code);
// Whether a cubin holds an instruction that the optimiser is known to get wrong.
bool gp_is_miscompiled(const gp_text *cubin, int arch);
