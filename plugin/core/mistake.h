// The wording of mistakes that are found while work runs.
#pragma once

#include "common/abi.h"

#include <stddef.h>

void gp_describe_mistake(const gp_mistake *mistake, char *text, size_t size);
