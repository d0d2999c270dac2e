// What a Lua state does while one of its calls waits for the compiler.
#pragma once

#include "bind/call.h"

// A context's `keep_waiting`.
void gp_keep_waiting(gp_context *context);
