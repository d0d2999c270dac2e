// A dry run: inside a precompilation for GPUs, the CPU device stands in for one, so that a script
// can be bundled where there is none. Launches are checked and then dropped, and variables start as
// zeros.
#pragma once

#include "module/module.h"

// The GPU whose code describes the module. NULL outside a dry run.
const gp_target *gp_dry_run_target(const gp_context *context);
gp_loaded_kernel gp_dry_run_kernel(const gp_entry *entry);
// NULL once the call has failed.
gp_memory *gp_dry_run_variable(gp_context *context, gp_device *cpu, const gp_variable *variable);
