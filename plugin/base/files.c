#include "base/files.h"

#include <errno.h>

enum { LARGEST_FILE = 1 << 30, STEP = 1 << 16 };

bool gp_read_open_file(gp_file file, gp_text *contents) {
  gp_file_status status;
  errno = EINVAL;
  if (!gp_file_describe(file, &status) || !status.is_regular || status.bytes >= LARGEST_FILE)
    return false;
  for (char *room; (room = gp_text_extend(contents, STEP));) {
    const int64_t count = gp_file_read(file, room, STEP);
    contents->length -= STEP - (size_t)(count > 0 ? count : 0);
    contents->data[contents->length] = '\0';
    if (count <= 0) return count == 0;
  }
  return false;
}

bool gp_read_path(const char *path, gp_text *contents) {
  const gp_file file = gp_file_open(path, true);
  if (file == GP_NO_FILE) return false;
  const bool is_read = gp_read_open_file(file, contents);
  gp_file_close(file);
  return is_read;
}

bool gp_read_file(const char *folder, const char *name, gp_text *contents) {
  char path[GP_PATH_BYTES];
  return gp_path_join(path, folder, name) && gp_read_path(path, contents);
}

bool gp_replace_path(const char *path, const gp_text *contents, gp_file_role role) {
  if (contents->failed) return false;
  gp_replacement out;
  const bool is_written = gp_replacement_open(&out, path, role) &&
                          gp_file_write(out.file, contents->data, contents->length) &&
                          gp_replacement_commit(&out);
  gp_replacement_close(&out);
  return is_written;
}

bool gp_replace_file(const char *folder, const char *name, const gp_text *contents,
                     gp_file_role role) {
  char path[GP_PATH_BYTES];
  return gp_path_join(path, folder, name) && gp_replace_path(path, contents, role);
}
