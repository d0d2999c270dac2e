// What the files of this folder share. Above it, text is UTF-8 and failures are told by errno.
#pragma once

#include "os/files.h"

#define WIN32_LEAN_AND_MEAN
#include <windows.h>

typedef struct gp_wide_path {
  wchar_t text[GP_PATH_BYTES];
} gp_wide_path;

// Bytes that are no UTF-8 are taken for the system's code page, in which Lua gets its arguments.
bool gp_widen(wchar_t *wide, size_t room, const char *text);
bool gp_narrow(char *text, size_t room, const wchar_t *wide);
// From the root, and in the form that has no limit of 260 letters if it needs that.
bool gp_widen_path(gp_wide_path *wide, const char *path);

// Gives `succeeded`. If that is false, it sets errno from Windows's last error.
bool gp_check_windows(bool succeeded);
// Opens a file or a folder, and shares it with everyone. GP_NO_FILE on failure.
gp_file gp_open_with(const char *path, DWORD access, DWORD disposition);
HANDLE gp_handle_of(gp_file file);
