// Running a kernel on the CPU: its tasks, their turns, and giving up after a bad division.
#pragma once

#include "cpu/plan.h"

#include <stdbool.h>

typedef void gp_cpu_kernel(const void *request, const gp_cpu_plan *plan);

// Fills in the plan's functions, and runs the kernel. Gives false if it trapped.
bool gp_run_kernel(gp_cpu_kernel *kernel, const void *request, gp_cpu_plan *plan);
