// The errors after which the driver refuses every call in the context.
#pragma once

#include "cuda/driver.h"

// What happened, and what to do about it. NULL for an error that does not last.
const char *gp_cause_of_fault(cu_result error);
