// The environment, and other programs.
#pragma once

#include <stdbool.h>
#include <stddef.h>

// NULL if it is unset or empty, or if the process runs with privileges that its user lacks.
const char *gp_environment(const char *name);
// By its path, or by a bare name on the PATH.
bool gp_find_program(const char *name, char *found, size_t size);

typedef struct gp_program_run {
  const char *const *arguments; // the program's path first, and NULL last
  const char *const *variables; // "NAME=value", in place of ours of that name; NULL last
  const char *folder;           // that holds all the files that it is to make
  const char *log;              // the file for all that it prints
  // Asked now and then. Once it gives true, the program and all that it has started are killed.
  bool (*should_stop)(void *closure);
  void *closure;
} gp_program_run;

typedef enum gp_outcome { GP_NOT_STARTED, GP_EXITED_BADLY, GP_EXITED } gp_outcome;

// Runs it with no shell and no input, out of reach of the terminal's Ctrl-C, and waits. If it is
// not started, errno says why. Where the host ignores SIGCHLD, or reaps children itself, a bad exit
// cannot be told from a good one.
gp_outcome gp_run_program(const gp_program_run *run);

// While it is on, one Ctrl-C that would have ended the process is only noted.
void gp_catch_interrupt(bool is_on);
bool gp_was_interrupted(void);
