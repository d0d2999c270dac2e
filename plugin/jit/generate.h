// From a request to the source of a kernel.
#pragma once

#include "expr/request.h"
#include "expr/source.h"
#include "runtime/device.h"

typedef struct gp_program {
  gp_text text;
  // The users' sources, as an array of pointers. Compilers know number N by the file name
  // "gp-source-N", and the code that follows it by "gp-after-N".
  gp_text sources;
} gp_program;

void gp_generate(gp_context *context, const gp_request *request, const gp_target *target,
                 const gp_variant *variant, gp_program *program);
// Declares each struct, and those inside it, by name in the namespace that `out` has open.
void gp_declare_types(gp_text *out, const gp_type *const *types, int count);
// Fails with the first error of a compiler's log, placed in the user's own text.
void gp_diagnose(gp_context *context, const gp_program *program, const char *log);
void gp_program_free(gp_program *program);
