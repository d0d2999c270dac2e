// Replacing a file so that no reader ever sees half of it: a hidden draft is written beside it, and
// then takes its name. A function that gives false leaves the reason in errno.
#pragma once

#include "os/files.h"

// Every draft's name starts so. One is left behind only if its writer is killed.
#define GP_DRAFT_PREFIX ".gpuprim-"

typedef enum gp_file_role {
  GP_PRIVATE_FILE, // for this user alone; it replaces whatever has its name
  GP_SHARED_FILE,  // the same, for anyone to read
  // A user's data. A link is followed, an old file's permissions are heeded and kept, a device or
  // a pipe is written straight to, and the bytes are on the disk before they take the name.
  GP_DATA_FILE,
} gp_file_role;

typedef struct gp_replacement {
  gp_file file; // to write to
  gp_file_role role;
  char target[GP_PATH_BYTES], draft[GP_PATH_BYTES + 64];
} gp_replacement;

// gp_replacement_close must follow, whatever this gives.
bool gp_replacement_open(gp_replacement *out, const char *path, gp_file_role role);
bool gp_replacement_commit(gp_replacement *out);
// Removes a draft that has not been committed. Leaves errno as it was.
void gp_replacement_close(gp_replacement *out);
