#include "os/process.h"

#include "os/threads.h"
#include "os/windows/win32.h"

#include <errno.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <wchar.h>

enum { LONGEST_TEXT = 32768 }; // of a variable, or a command line

typedef struct known_value {
  struct known_value *next;
  char text[];
} known_value;

// Each value is kept for good, as callers keep what they are given.
static const char *keep(const wchar_t *value) {
  static gp_mutex mutex = GP_MUTEX_INIT;
  static known_value *all;
  const size_t room = 3 * wcslen(value) + 1;
  known_value *fresh = malloc(sizeof *fresh + room);
  if (!fresh) return NULL;
  gp_narrow(fresh->text, room, value);
  gp_lock(&mutex);
  known_value *known = all;
  while (known && strcmp(known->text, fresh->text) != 0) known = known->next;
  if (known) {
    free(fresh);
  } else {
    fresh->next = all;
    known = all = fresh;
  }
  gp_unlock(&mutex);
  return known->text;
}

const char *gp_environment(const char *name) {
  wchar_t wide_name[64];
  const DWORD room =
      gp_widen(wide_name, 64, name) ? GetEnvironmentVariableW(wide_name, NULL, 0) : 0;
  wchar_t *value = room > 1 ? calloc(room, sizeof *value) : NULL;
  const char *text =
      value && GetEnvironmentVariableW(wide_name, value, room) < room ? keep(value) : NULL;
  free(value);
  return text;
}

// In `folder`, which is `length` bytes long and may be none. ".exe" may be left out.
static bool find_in(const char *folder, int length, const char *name, char *found, size_t size) {
  gp_file_status status;
  for (const char *const *suffix = (const char *const[]){".exe", "", NULL}; *suffix; suffix++)
    if (snprintf(found, size, "%.*s%s%s%s", length, folder, length ? "\\" : "", name, *suffix) <
            (int)size &&
        gp_path_describe(found, &status) && status.is_regular)
      return true;
  return false;
}

bool gp_find_program(const char *name, char *found, size_t size) {
  if (gp_path_name(name) != name) return find_in("", 0, name, found, size);
  for (const char *at = gp_environment("PATH"); at && *at;) {
    const int length = (int)strcspn(at, ";");
    if (length && find_in(at, length, name, found, size)) return true;
    at += length + (at[length] == ';');
  }
  return false;
}

typedef struct launch {
  char line[LONGEST_TEXT];
  wchar_t wide_line[LONGEST_TEXT], *variables;
  gp_wide_path program, folder;
  HANDLE log, job;
  STARTUPINFOEXW startup;
  PROCESS_INFORMATION child;
} launch;

// A compiler reads its arguments in the system's code page, which may lack the letters of a user's
// name. So it works in the folder, and is given the files there by their names alone.
static const char *shortened(const char *argument, const char *folder) {
  const size_t length = strlen(folder);
  return strncmp(argument, folder, length) == 0 && argument[length] == '\\' ? argument + length + 1
                                                                            : argument;
}

// As the C runtime takes a line apart: backslashes are doubled only before a quote.
static bool write_line(launch *self, const gp_program_run *run) {
  size_t used = 0;
  for (const char *const *argument = run->arguments; *argument; argument++) {
    const char *text = shortened(*argument, run->folder);
    errno = E2BIG;
    if (used + 2 * strlen(text) + 4 > sizeof self->line) return false;
    self->line[used++] = '"';
    for (; *text; text++) {
      const char after_backslashes = text[strspn(text, "\\")];
      if (after_backslashes == '"' || after_backslashes == '\0') self->line[used++] = '\\';
      self->line[used++] = *text;
    }
    self->line[used++] = '"';
    self->line[used++] = argument[1] ? ' ' : '\0';
  }
  return gp_widen(self->wide_line, LONGEST_TEXT, self->line);
}

static bool is_replaced(const wchar_t *variable, const wchar_t *first, const wchar_t *end) {
  for (; first < end; first += wcslen(first) + 1)
    if (_wcsnicmp(variable, first, wcscspn(first, L"=") + 1) == 0) return true;
  return false;
}

// Each ends in a zero, and so does the list.
static bool write_variables(launch *self, const gp_program_run *run) {
  static const wchar_t temporaries[] = L"TMP=.";
  wchar_t *const ours = GetEnvironmentStringsW();
  size_t room = sizeof temporaries + 1;
  for (const wchar_t *at = ours; at && *at; at += wcslen(at) + 1) room += wcslen(at) + 1;
  for (const char *const *given = run->variables; *given; given++) room += strlen(*given) + 1;
  wchar_t *end = self->variables = calloc(room, sizeof *end);
  if (end) {
    end += wcslen(wcscpy(end, temporaries)) + 1;
    for (const char *const *given = run->variables; *given; given++)
      if (gp_widen(end, strlen(*given) + 1, *given)) end += wcslen(end) + 1;
    const wchar_t *const end_of_new = end;
    for (const wchar_t *at = ours; at && *at; at += wcslen(at) + 1)
      if (!is_replaced(at, self->variables, end_of_new)) end += wcslen(wcscpy(end, at)) + 1;
  }
  if (ours) FreeEnvironmentStringsW(ours);
  errno = ENOMEM;
  return self->variables;
}

// The log is the one handle that the child inherits.
static bool open_log(launch *self, const char *path) {
  gp_wide_path wide;
  if (!gp_widen_path(&wide, path)) return false;
  SECURITY_ATTRIBUTES inherited = {.nLength = sizeof inherited, .bInheritHandle = TRUE};
  self->log = CreateFileW(wide.text, GENERIC_WRITE, FILE_SHARE_READ | FILE_SHARE_DELETE, &inherited,
                          CREATE_ALWAYS, 0, NULL);
  if (!gp_check_windows(self->log != INVALID_HANDLE_VALUE)) return false;
  self->startup.StartupInfo = (STARTUPINFOW){.cb = sizeof self->startup,
                                             .dwFlags = STARTF_USESTDHANDLES,
                                             .hStdOutput = self->log,
                                             .hStdError = self->log};
  SIZE_T bytes = 0;
  InitializeProcThreadAttributeList(NULL, 1, 0, &bytes);
  LPPROC_THREAD_ATTRIBUTE_LIST list = self->startup.lpAttributeList = calloc(1, bytes);
  return gp_check_windows(list && InitializeProcThreadAttributeList(list, 1, 0, &bytes) &&
                          UpdateProcThreadAttribute(list, 0, PROC_THREAD_ATTRIBUTE_HANDLE_LIST,
                                                    &self->log, sizeof self->log, NULL, NULL));
}

// In a job, whose end ends all that the program has started, as does this process's.
static bool start_child(launch *self) {
  JOBOBJECT_EXTENDED_LIMIT_INFORMATION limits = {.BasicLimitInformation.LimitFlags =
                                                     JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE};
  const bool gives_way = GetThreadPriority(GetCurrentThread()) < THREAD_PRIORITY_NORMAL;
  const DWORD flags = CREATE_NO_WINDOW | CREATE_SUSPENDED | CREATE_UNICODE_ENVIRONMENT |
                      EXTENDED_STARTUPINFO_PRESENT | (gives_way ? BELOW_NORMAL_PRIORITY_CLASS : 0);
  self->job = CreateJobObjectW(NULL, NULL);
  if (!gp_check_windows(self->job &&
                        SetInformationJobObject(self->job, JobObjectExtendedLimitInformation,
                                                &limits, sizeof limits) &&
                        CreateProcessW(self->program.text, self->wide_line, NULL, NULL, TRUE, flags,
                                       self->variables, self->folder.text,
                                       &self->startup.StartupInfo, &self->child)))
    return false;
  AssignProcessToJobObject(self->job, self->child.hProcess);
  ResumeThread(self->child.hThread);
  CloseHandle(self->child.hThread);
  return true;
}

static gp_outcome await_child(const launch *self, const gp_program_run *run) {
  while (WaitForSingleObject(self->child.hProcess, 10) == WAIT_TIMEOUT)
    if (run->should_stop(run->closure)) TerminateJobObject(self->job, 1);
  DWORD status = 1;
  GetExitCodeProcess(self->child.hProcess, &status);
  CloseHandle(self->child.hProcess);
  return status == 0 ? GP_EXITED : GP_EXITED_BADLY;
}

gp_outcome gp_run_program(const gp_program_run *run) {
  launch *self = calloc(1, sizeof *self);
  if (!self) return GP_NOT_STARTED;
  self->log = INVALID_HANDLE_VALUE;
  const bool is_started = gp_widen_path(&self->program, run->arguments[0]) &&
                          gp_widen_path(&self->folder, run->folder) && write_line(self, run) &&
                          write_variables(self, run) && open_log(self, run->log) &&
                          start_child(self);
  const gp_outcome outcome = is_started ? await_child(self, run) : GP_NOT_STARTED;
  if (self->job) CloseHandle(self->job);
  if (self->log != INVALID_HANDLE_VALUE) CloseHandle(self->log);
  if (self->startup.lpAttributeList) DeleteProcThreadAttributeList(self->startup.lpAttributeList);
  free(self->startup.lpAttributeList);
  free(self->variables);
  free(self);
  return outcome;
}

static atomic_bool was_interrupted;

// It runs on a thread of its own. A second Ctrl-C goes on to the handlers that were there before.
static BOOL WINAPI note_interrupt(DWORD event) {
  return event == CTRL_C_EVENT && !atomic_exchange(&was_interrupted, true);
}

void gp_catch_interrupt(bool is_on) {
  SetConsoleCtrlHandler(note_interrupt, is_on);
  was_interrupted = false;
}

bool gp_was_interrupted(void) { return was_interrupted; }
