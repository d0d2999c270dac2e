#include "os/replace.h"

#include "os/windows/win32.h"

#include <errno.h>
#include <stdatomic.h>
#include <stdio.h>

static bool open_draft(gp_replacement *out) {
  static atomic_uint serial;
  for (int attempt = 0; attempt < 100; attempt++) {
    snprintf(out->draft, sizeof out->draft, "%.*s" GP_DRAFT_PREFIX "%lu-%u",
             (int)(gp_path_name(out->target) - out->target), out->target, GetCurrentProcessId(),
             serial++);
    out->file = gp_open_with(out->draft, GENERIC_WRITE, CREATE_NEW);
    if (out->file != GP_NO_FILE) return true;
    if (errno != EEXIST) break;
  }
  *out->draft = '\0';
  return false;
}

bool gp_replacement_open(gp_replacement *out, const char *path, gp_file_role role) {
  out->file = GP_NO_FILE;
  out->role = role;
  *out->draft = '\0';
  snprintf(out->target, sizeof out->target, "%s", path);
  gp_file_status old;
  if (role != GP_DATA_FILE) return open_draft(out);
  if (!gp_path_describe(path, &old)) return errno == ENOENT && *path && open_draft(out);
  if (old.is_regular) return gp_path_is_writable(path) && open_draft(out);
  out->file = gp_open_with(path, GENERIC_WRITE, OPEN_EXISTING);
  errno = out->file == GP_NO_FILE ? errno : EISDIR;
  return out->file != GP_NO_FILE && GetFileType(gp_handle_of(out->file)) != FILE_TYPE_DISK;
}

bool gp_replacement_commit(gp_replacement *out) {
  if (!*out->draft) return true;
  if (out->role == GP_DATA_FILE && !gp_check_windows(FlushFileBuffers(gp_handle_of(out->file))))
    return false;
  gp_file_close(out->file);
  out->file = GP_NO_FILE;
  gp_wide_path draft, target;
  if (!gp_widen_path(&draft, out->draft) || !gp_widen_path(&target, out->target) ||
      !gp_check_windows(MoveFileExW(draft.text, target.text, MOVEFILE_REPLACE_EXISTING)))
    return false;
  *out->draft = '\0';
  return true;
}

void gp_replacement_close(gp_replacement *out) {
  if (out->file != GP_NO_FILE) gp_file_close(out->file);
  if (*out->draft) gp_path_remove(out->draft);
}
