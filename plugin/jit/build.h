// From a request to a binary, through the disk cache or the compiler.
#pragma once

#include "jit/generate.h"

// The caller frees both `program` and the binary's code, whatever happens.
void gp_build(gp_context *context, const gp_request *request, const gp_target *target,
              const gp_variant *variant, gp_program *program, gp_binary *binary);
// The same for a program that is already written. `name` is for messages.
void gp_build_program(gp_context *context, const gp_target *target, const char *name,
                      const gp_program *program, gp_binary *binary);
