// From a module's program to a binary that ends in its catalogue.
#pragma once

#include "runtime/device.h"

// The program starts with a line of this and a name for each kernel that the script listed.
#define GP_LISTED_KERNEL "// kernel "
// Later it defines this, as the gpuprim::signature::Types by which parameters are described.
#define GP_KNOWN_TYPES "gp_known_types"

// The same target, for modules.
gp_target gp_module_target(const gp_target *gpu);
