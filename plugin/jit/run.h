// Running a request, with the kernels that are loaded for it.
#pragma once

#include "core/request.h"

// Queues the request on the call's device.
void gp_run(gp_context *context, const gp_request *request);
void gp_unload_kernels(gp_context *context);

#define GP_RUN(context, ...) gp_run(context, &(gp_request){__VA_ARGS__})
