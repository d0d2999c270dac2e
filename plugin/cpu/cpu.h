// The host's own processors as a device.
#pragma once

#include "os/system.h"
#include "runtime/device.h"

gp_target gp_cpu_target(gp_system system);
// NULL if there is no memory for it.
gp_device *gp_cpu_new(void);
// Writes the path of a compiler for that system and gives true, or writes why there is none.
bool gp_cpu_find_compiler(gp_system system, char *found, size_t size);

// Among the files of this folder.
void gp_cpu_list_variants(const gp_request *request, int arch, gp_variant *variants);
void gp_cpu_run(const gp_job *job);
// Runs a kernel on its request and plan. Gives false if it met a division that has no answer.
bool gp_cpu_launch(gp_device *device, const gp_launch *launch);
void gp_cpu_replay(gp_context *context, gp_device *device, const gp_graph *graph);
