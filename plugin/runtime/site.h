// Where work was queued. Kernels are given a site's address, and an async error hands it back, so
// sites last as long as their context. Each is made once.
#pragma once

#include "base/context.h"

typedef struct gp_site {
  const char *call;              // static
  const struct gp_site *of_call; // only in the site of a parameter
  int line;                      // 0 if the place is not known
  char name[64];                 // of the file, or the parameter; zeros fill it
} gp_site;

// Both give NULL if the call fails.
const gp_site *gp_site_of_call(gp_context *context);
const gp_site *gp_site_of_parameter(gp_context *context, const char *name, size_t length);
