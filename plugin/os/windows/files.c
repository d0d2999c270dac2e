#include "os/process.h"
#include "os/windows/win32.h"

#include <errno.h>
#include <io.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_AT_ONCE = 1 << 30 };

// Making a link takes a privilege here, so links are always followed.
gp_file gp_file_open(const char *path, bool follows_links) {
  (void)follows_links;
  return gp_open_with(path, GENERIC_READ, OPEN_EXISTING);
}

int64_t gp_file_read(gp_file file, void *to, size_t bytes) {
  DWORD count = 0;
  const DWORD wanted = bytes < MOST_AT_ONCE ? (DWORD)bytes : MOST_AT_ONCE;
  return gp_check_windows(ReadFile(gp_handle_of(file), to, wanted, &count, NULL)) ? (int64_t)count
                                                                                  : -1;
}

bool gp_file_write(gp_file file, const void *from, size_t bytes) {
  DWORD count = 0;
  for (size_t done = 0; done < bytes; done += count) {
    const DWORD wanted = bytes - done < MOST_AT_ONCE ? (DWORD)(bytes - done) : MOST_AT_ONCE;
    if (!gp_check_windows(
            WriteFile(gp_handle_of(file), (const char *)from + done, wanted, &count, NULL)))
      return false;
  }
  return true;
}

// A user's own folders are closed to others from the start, so access lists are not read.
static gp_file_status status_of(DWORD attributes, DWORD high, DWORD low, FILETIME written) {
  const int64_t microseconds_before_1970 = 11644473600000000;
  const int64_t ticks = (int64_t)written.dwHighDateTime << 32 | written.dwLowDateTime;
  return (gp_file_status){.bytes = (int64_t)high << 32 | low,
                          .modified = ticks / 10 - microseconds_before_1970,
                          .is_regular = !(attributes & FILE_ATTRIBUTE_DIRECTORY),
                          .is_private = true};
}

bool gp_file_describe(gp_file file, gp_file_status *status) {
  BY_HANDLE_FILE_INFORMATION found;
  *status = (gp_file_status){0};
  if (GetFileType(gp_handle_of(file)) != FILE_TYPE_DISK) return true;
  if (!gp_check_windows(GetFileInformationByHandle(gp_handle_of(file), &found))) return false;
  *status = status_of(found.dwFileAttributes, found.nFileSizeHigh, found.nFileSizeLow,
                      found.ftLastWriteTime);
  return true;
}

void gp_file_touch(gp_file file) {
  HANDLE again = ReOpenFile(gp_handle_of(file), FILE_WRITE_ATTRIBUTES,
                            FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE, 0);
  if (again == INVALID_HANDLE_VALUE) return;
  FILETIME now;
  GetSystemTimeAsFileTime(&now);
  SetFileTime(again, NULL, NULL, &now);
  CloseHandle(again);
}

// A console must be asked to obey escape sequences.
bool gp_file_is_terminal(gp_file file) {
  DWORD mode = 0;
  return GetConsoleMode(gp_handle_of(file), &mode) &&
         SetConsoleMode(gp_handle_of(file), mode | ENABLE_VIRTUAL_TERMINAL_PROCESSING);
}

void gp_file_close(gp_file file) {
  const int reason = errno;
  _close(file);
  errno = reason;
}

bool gp_path_describe(const char *path, gp_file_status *status) {
  const gp_file file = gp_open_with(path, FILE_READ_ATTRIBUTES, OPEN_EXISTING);
  if (file == GP_NO_FILE) return false;
  const bool is_known = gp_file_describe(file, status);
  gp_file_close(file);
  return is_known;
}

bool gp_path_is_writable(const char *path) {
  const gp_file file = gp_open_with(path, FILE_WRITE_DATA, OPEN_EXISTING);
  if (file != GP_NO_FILE) gp_file_close(file);
  return file != GP_NO_FILE;
}

bool gp_path_join(char path[GP_PATH_BYTES], const char *folder, const char *name) {
  if (snprintf(path, GP_PATH_BYTES, "%s\\%s", folder, name) < GP_PATH_BYTES) return true;
  errno = ENAMETOOLONG;
  return false;
}

const char *gp_path_name(const char *path) {
  const char *name = path + strlen(path);
  while (name > path && !strchr("/\\:", name[-1])) name--;
  return name;
}

bool gp_path_resolve(char resolved[GP_PATH_BYTES], const char *path) {
  gp_wide_path wide;
  gp_file_status status;
  if (!gp_path_describe(path, &status) || !gp_widen_path(&wide, path)) return false;
  const bool has_prefix = wcsncmp(wide.text, L"\\\\?\\", 4) == 0 && wide.text[5] == ':';
  return gp_narrow(resolved, GP_PATH_BYTES, wide.text + (has_prefix ? 4 : 0));
}

// The short form of a name has only the letters of the system's code page.
void gp_path_for_stdio(char narrow[GP_PATH_BYTES], const char *path) {
  gp_wide_path wide, shortened;
  const DWORD length =
      gp_widen_path(&wide, path) ? GetShortPathNameW(wide.text, shortened.text, GP_PATH_BYTES) : 0;
  if (!length || length >= GP_PATH_BYTES ||
      !WideCharToMultiByte(CP_ACP, 0, shortened.text, -1, narrow, GP_PATH_BYTES, NULL, NULL))
    snprintf(narrow, GP_PATH_BYTES, "%s", path);
}

void gp_path_remove(const char *path) {
  const int reason = errno;
  gp_wide_path wide;
  if (gp_widen_path(&wide, path) && !DeleteFileW(wide.text)) RemoveDirectoryW(wide.text);
  errno = reason;
}

void gp_make_folders(const char *path, bool is_private) {
  (void)is_private;
  gp_wide_path wide;
  if (!gp_widen_path(&wide, path)) return;
  for (wchar_t *slash = wide.text; (slash = wcschr(slash + 1, '\\'));) {
    *slash = '\0';
    CreateDirectoryW(wide.text, NULL);
    *slash = '\\';
  }
  CreateDirectoryW(wide.text, NULL);
}

bool gp_caches_folder(char path[GP_PATH_BYTES]) {
  const char *local = gp_environment("LOCALAPPDATA");
  return local && snprintf(path, GP_PATH_BYTES, "%s", local) < GP_PATH_BYTES;
}

struct gp_folder {
  HANDLE search;
  WIN32_FIND_DATAW found;
  bool is_at_first; // which opening has found already
  char path[GP_PATH_BYTES], name[3 * MAX_PATH];
};

gp_folder *gp_folder_open(const char *path) {
  gp_folder *folder = calloc(1, sizeof *folder);
  gp_wide_path pattern;
  if (folder && gp_path_join(folder->path, path, "*") && gp_widen_path(&pattern, folder->path)) {
    folder->search = FindFirstFileW(pattern.text, &folder->found);
    folder->is_at_first = true;
    snprintf(folder->path, sizeof folder->path, "%s", path);
    if (gp_check_windows(folder->search != INVALID_HANDLE_VALUE)) return folder;
  }
  free(folder);
  return NULL;
}

const char *gp_folder_next(gp_folder *folder, gp_file_status *status) {
  const WIN32_FIND_DATAW *found = &folder->found;
  if (!folder->is_at_first && !FindNextFileW(folder->search, &folder->found)) return NULL;
  folder->is_at_first = false;
  *status = status_of(found->dwFileAttributes, found->nFileSizeHigh, found->nFileSizeLow,
                      found->ftLastWriteTime);
  return gp_narrow(folder->name, sizeof folder->name, found->cFileName) ? folder->name : NULL;
}

void gp_folder_remove(gp_folder *folder, const char *name) {
  char path[GP_PATH_BYTES];
  gp_wide_path wide;
  if (gp_path_join(path, folder->path, name) && gp_widen_path(&wide, path)) DeleteFileW(wide.text);
}

void gp_folder_close(gp_folder *folder) {
  FindClose(folder->search);
  free(folder);
}

const char *gp_os_error(void) { return strerror(errno); }
