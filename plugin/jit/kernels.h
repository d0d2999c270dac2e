// The kernels that are loaded, by device, shape and variant. The least used make room for new ones.
#pragma once

#include "jit/build.h"

// NULL if it is not loaded. A graph that is being recorded keeps it.
const gp_kernel *gp_find_loaded(const gp_job *job, int variant);
bool gp_is_loaded(const gp_job *job, int variant);
// Does nothing if it is loaded already, or with no binary.
void gp_load_kernel(const gp_job *job, int variant, const gp_binary *binary);
void gp_unload_kernels(gp_context *context);

// Whether all that the job's plan will ask for is taken to be loaded: its shape has no other
// kernel, or gp_note_equipped was last called at this length.
bool gp_is_equipped(const gp_job *job);
// Says so of a job that has this variant among its kernels.
void gp_note_equipped(const gp_job *job, int variant);
// Fills in the list, and gives a bit for each that there is.
unsigned gp_variants_of(const gp_job *job, gp_variant variants[GP_MAX_VARIANTS]);
