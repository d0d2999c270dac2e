// Running a request, with the kernels that are loaded for it.
#pragma once

#include "expr/request.h"

// Queues the request on the call's device.
void gp_run(gp_context *context, const gp_request *request);
void gp_unload_kernels(gp_context *context);

// As in GP_RUN(context, copy, x, .in = x, .out = y).
#define GP_RUN(context, ...) gp_run(context, GP_REQUEST(__VA_ARGS__))
