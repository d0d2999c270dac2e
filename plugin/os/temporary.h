// Private folders to work in for a moment.
#pragma once

#include "os/files.h"

typedef struct gp_temporary_folder {
  char path[GP_PATH_BYTES];
  gp_file lock; // the system lets go of it however the process ends
} gp_temporary_folder;

// In the first of the system's places for them that takes one. Removes those that killed processes
// have left there.
bool gp_make_temporary_folder(gp_temporary_folder *folder);
// With the files in it.
void gp_remove_temporary_folder(const gp_temporary_folder *folder);
