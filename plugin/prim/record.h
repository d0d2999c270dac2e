// Opening a recording, with the kernel that stands in for its small transfers.
#pragma once

#include "runtime/graph.h"

// NULL once the call has failed. Otherwise gp_end_recording must follow, whatever happens.
gp_graph *gp_open_recording(gp_context *context, bool in_background);
