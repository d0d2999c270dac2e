// What each file of algorithms/ provides: the kernels of one algorithm, and how they are launched.
#pragma once

#include "cuda/launcher.h"

typedef struct gp_cuda_algorithm {
  // Fills in the variants that the request's shape can need, each at an index that the file names.
  void (*list_variants)(const gp_request *request, int arch, gp_variant *variants);
  void (*launch)(gp_launcher *launcher);
} gp_cuda_algorithm;

#define GP_DECLARE(name) extern const gp_cuda_algorithm gp_cuda_##name;
GP_ALGORITHMS(GP_DECLARE)
#undef GP_DECLARE

// A larger request is uploaded, and passed by its address.
enum { GP_MAX_ARGUMENT_BYTES = 3968 };

// These two serve any request. runtime/device.h says what each does.
void gp_cuda_list_variants(const gp_request *request, int arch, gp_variant *variants);
void gp_cuda_run(const gp_job *job);
