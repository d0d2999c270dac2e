// Whole files, for the cache and for bundles. Those that give false leave the reason in errno.
#pragma once

#include "core/text.h"

#include <sys/types.h>

enum { GP_LARGEST_FILE = 1 << 30 };

// With its parents. Whoever opens it next learns whether that worked.
void gp_make_folders(const char *path, mode_t mode);
// Only a regular file, so that nothing can block or be endless.
bool gp_file_read(const char *folder, const char *name, gp_text *contents);
// Under another name first, the file's own and ".partial", so that no reader sees half of it.
bool gp_file_replace(int folder, const char *name, const gp_text *contents, mode_t mode);
// errno in words.
const char *gp_file_trouble(void);
