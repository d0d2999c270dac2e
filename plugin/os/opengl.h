// The OpenGL that the host draws with.
#pragma once

#include <stdbool.h>

// Finds a function for the current context. `function` points to a function pointer.
bool gp_opengl_find(const char *name, void *function);
