#include "os/windows/win32.h"

#include <errno.h>
#include <fcntl.h>
#include <io.h>
#include <wchar.h>

bool gp_check_windows(bool succeeded) {
  if (succeeded) return true;
  switch (GetLastError()) {
  case ERROR_FILE_NOT_FOUND:
  case ERROR_PATH_NOT_FOUND:
  case ERROR_INVALID_DRIVE:
  case ERROR_BAD_NETPATH: errno = ENOENT; break;
  case ERROR_DIRECTORY: errno = ENOTDIR; break;
  case ERROR_FILE_EXISTS:
  case ERROR_ALREADY_EXISTS: errno = EEXIST; break;
  case ERROR_ACCESS_DENIED:
  case ERROR_WRITE_PROTECT:
  case ERROR_SHARING_VIOLATION: errno = EACCES; break;
  case ERROR_DISK_FULL:
  case ERROR_HANDLE_DISK_FULL: errno = ENOSPC; break;
  case ERROR_NOT_ENOUGH_MEMORY:
  case ERROR_OUTOFMEMORY: errno = ENOMEM; break;
  case ERROR_INSUFFICIENT_BUFFER:
  case ERROR_FILENAME_EXCED_RANGE: errno = ENAMETOOLONG; break;
  case ERROR_INVALID_NAME: errno = EINVAL; break;
  default: errno = EIO;
  }
  return false;
}

bool gp_widen(wchar_t *wide, size_t room, const char *text) {
  const bool is_utf8 = MultiByteToWideChar(CP_UTF8, MB_ERR_INVALID_CHARS, text, -1, NULL, 0);
  return gp_check_windows(
      MultiByteToWideChar(is_utf8 ? CP_UTF8 : CP_ACP, 0, text, -1, wide, (int)room));
}

bool gp_narrow(char *text, size_t room, const wchar_t *wide) {
  return gp_check_windows(WideCharToMultiByte(CP_UTF8, 0, wide, -1, text, (int)room, NULL, NULL));
}

bool gp_widen_path(gp_wide_path *wide, const char *path) {
  enum { LONGEST_PLAIN = MAX_PATH - 13, PREFIX = 4 }; // a folder needs room for a short name
  gp_wide_path given;
  errno = ENOENT;
  if (!*path || !gp_widen(given.text, GP_PATH_BYTES, path)) return false;
  const DWORD length = GetFullPathNameW(given.text, GP_PATH_BYTES - PREFIX, wide->text, NULL);
  if (length >= GP_PATH_BYTES - PREFIX) SetLastError(ERROR_FILENAME_EXCED_RANGE);
  if (!gp_check_windows(length > 0 && length < GP_PATH_BYTES - PREFIX)) return false;
  if (length > LONGEST_PLAIN && wide->text[1] == ':') {
    wmemmove(wide->text + PREFIX, wide->text, length + 1);
    wmemcpy(wide->text, L"\\\\?\\", PREFIX);
  }
  return true;
}

gp_file gp_open_with(const char *path, DWORD access, DWORD disposition) {
  gp_wide_path wide;
  if (!gp_widen_path(&wide, path)) return GP_NO_FILE;
  HANDLE handle =
      CreateFileW(wide.text, access, FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE, NULL,
                  disposition, FILE_FLAG_BACKUP_SEMANTICS, NULL);
  if (!gp_check_windows(handle != INVALID_HANDLE_VALUE)) return GP_NO_FILE;
  const gp_file file = _open_osfhandle((intptr_t)handle, _O_NOINHERIT);
  if (file == GP_NO_FILE) CloseHandle(handle);
  return file;
}

// NOLINTNEXTLINE(performance-no-int-to-ptr): it was a handle before
HANDLE gp_handle_of(gp_file file) { return (HANDLE)_get_osfhandle(file); }
