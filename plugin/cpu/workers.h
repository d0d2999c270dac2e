// The threads that run kernels on the CPU. One pool serves the whole process.
#pragma once

#include "cpu/plan.h"

#include <stdbool.h>

typedef void gp_cpu_kernel(const void *request, const gp_cpu_plan *plan);

int gp_processor_count(void);
// Fills in the plan's functions, and runs the kernel. Gives false if it trapped.
bool gp_run_kernel(gp_cpu_kernel *kernel, const void *request, gp_cpu_plan *plan);
