// Inside a precompilation for GPUs, the CPU device stands in for one, so that a script can be
// bundled where there is none. Launches are checked and then dropped, and variables start as zeros.
#pragma once

#include "module/module.h"

// The GPU whose code describes the module. NULL if nothing can be rehearsed now.
const gp_target *gp_rehearsal_target(const gp_context *context);
gp_loaded_kernel gp_rehearse_kernel(const gp_entry *entry);
// NULL once the call has failed.
gp_memory *gp_rehearse_variable(gp_context *context, gp_device *cpu, const gp_variable *variable);
