// From source to a binary: out of a bundle or the disk cache at once, or else through the compiler,
// which runs beside the caller.
#pragma once

#include "jit/generate.h"

// All who want the same binary share one. Its compile is stopped when the last of them lets go.
typedef struct gp_build gp_build;

// Both give NULL once the call has failed. `name` is for messages.
gp_build *gp_start_build(gp_context *context, const gp_target *target, const char *name,
                         const gp_program *program);
gp_build *gp_start_variant(gp_context *context, const gp_request *request, const gp_target *target,
                           const gp_variant *variant);

typedef enum gp_patience {
  GP_POLL,
  GP_WAIT,         // which the user can interrupt, and in which finalizers may run
  GP_WAIT_QUIETLY, // with neither
} gp_patience;

// The binary, which the build owns. NULL if it is not there yet, or if the call fails, as it does
// when the build has. Takes NULL.
const gp_binary *gp_finish_build(gp_context *context, gp_build *build, gp_patience patience);
const gp_text *gp_source_of_build(const gp_build *build);

// Starts a build and waits. The caller frees the binary's code, whatever happens.
void gp_build_program(gp_context *context, const gp_target *target, const char *name,
                      const gp_program *program, gp_binary *binary);
