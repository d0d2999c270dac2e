// Source to cubin. For a user's module the compiler has more to tell than for an algorithm's
// kernel.
#pragma once

#include "runtime/device.h"

// `expressions` take the addresses of kernels or variables, and `symbols` gets what each is called
// in the binary. Both are strings that follow one another, each with its zero.
typedef struct gp_naming {
  gp_text expressions, symbols, ptx;
} gp_naming;

// As a gp_compiler's `compile`. `naming` is NULL for an algorithm; else the caller frees all of it.
bool gp_cuda_compile(gp_context *context, int arch, const char *source, gp_naming *naming,
                     gp_binary *binary, gp_text *log);
// The most that any function takes, by ptxas's report or a part of it.
gp_resources gp_reported_resources(const char *report);
