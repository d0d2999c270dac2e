// Known faults of NVIDIA's compiler, recognised in what it has made.
#pragma once

#include "base/text.h"

// How a cubin was made.
typedef struct gp_provenance {
  const char *ptx; // NULL for one that was checked when it was made
  int version;     // of CUDA, as 13040
} gp_provenance;

// Otherwise it is PTX.
bool gp_is_cubin(const gp_text *code);
// Whether a cubin holds an instruction that the optimiser may have got wrong.
bool gp_is_miscompiled(const gp_text *cubin, int arch, gp_provenance made);
