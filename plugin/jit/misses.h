// Why a bundle lacks a kernel.
#pragma once

#include "expr/request.h"
#include "runtime/device.h"

// Fails if the bundles have that kernel for other types of its parameters, and names those.
void gp_blame_parameters(gp_context *context, const gp_request *request, const gp_target *target,
                         const gp_variant *variant);
