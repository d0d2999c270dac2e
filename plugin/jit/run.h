// Running a request, once the kernels for it are loaded.
#pragma once

#include "expr/request.h"

// Queues the request on the call's device, or defers that while its kernels compile.
void gp_run(gp_context *context, const gp_request *request);

// As in GP_RUN(context, copy, x, .in = x, .out = y).
#define GP_RUN(context, ...) gp_run(context, GP_REQUEST(__VA_ARGS__))
