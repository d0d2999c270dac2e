// Shared libraries that are opened at run time. Their names stay out of the host's sight.
#pragma once

#include <stdbool.h>
#include <stddef.h>

// By its path, or by a bare name from the system's folders. NULL on failure.
void *gp_library_open(const char *name);
// From bytes that have been checked, not from a file that may be cut short or mounted noexec.
void *gp_library_load(const void *code, size_t bytes);
// `function` points to a function pointer.
bool gp_library_find(void *library, const char *name, void *function);
// Why the last of those three failed on this thread.
const char *gp_library_error(void);
void gp_library_path(void *library, char *path, size_t size);
// Only one that gp_library_load gave.
void gp_library_unload(void *library);
