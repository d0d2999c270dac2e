// Whole files as texts. A function that gives false leaves the reason in errno.
#pragma once

#include "base/text.h"
#include "os/replace.h"

// Adds all that is in a regular file of up to 1 GiB, so that nothing can block or be endless.
bool gp_read_open_file(gp_file file, gp_text *contents);
bool gp_read_path(const char *path, gp_text *contents);
bool gp_read_file(const char *folder, const char *name, gp_text *contents);
bool gp_replace_path(const char *path, const gp_text *contents, gp_file_role role);
bool gp_replace_file(const char *folder, const char *name, const gp_text *contents,
                     gp_file_role role);
