// The wording of async errors that are found while work runs.
#pragma once

#include "common/abi.h"

#include <stddef.h>

void gp_describe_async_error(const gp_async_error *async_error, char *text, size_t size);
// The call and the parameter that it came from. `size` is at least 256.
void gp_describe_origin(const gp_async_error *async_error, char *text, size_t size);
