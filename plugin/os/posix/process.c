#include "os/process.h"

#include "os/files.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

const char *gp_environment(const char *name) {
  const char *value = secure_getenv(name);
  return value && *value ? value : NULL;
}

static bool is_program(const char *path) {
  gp_file_status status;
  return gp_path_describe(path, &status) && status.is_regular && access(path, X_OK) == 0;
}

bool gp_find_program(const char *name, char *found, size_t size) {
  if (strchr(name, '/')) return snprintf(found, size, "%s", name) < (int)size && is_program(found);
  const char *folders = secure_getenv("PATH");
  for (const char *at = folders ? folders : "/usr/local/bin:/usr/bin:/bin"; *at;) {
    const int length = (int)strcspn(at, ":");
    if (length && snprintf(found, size, "%.*s/%s", length, at, name) < (int)size &&
        is_program(found))
      return true;
    at += length + (at[length] == ':');
  }
  return false;
}

static size_t count_of(const char *const *list) {
  size_t count = 0;
  while (list && list[count]) count++;
  return count;
}

static bool is_replaced(const char *variable, const char *const *replacements) {
  for (; *replacements; replacements++)
    if (strncmp(variable, *replacements, strcspn(*replacements, "=") + 1) == 0) return true;
  return false;
}

static const char **environment_with(const char *const *replacements) {
  const size_t ours = count_of((const char *const *)environ);
  size_t kept = count_of(replacements);
  const char **variables = calloc(kept + ours + 1, sizeof *variables);
  if (!variables) return NULL;
  memcpy(variables, replacements, kept * sizeof *variables);
  for (size_t k = 0; k < ours; k++)
    if (!is_replaced(environ[k], replacements)) variables[kept++] = environ[k];
  return variables;
}

static int spawn(pid_t *child, const gp_program_run *run, const char **variables) {
  posix_spawn_file_actions_t actions;
  posix_spawnattr_t attributes;
  sigset_t none, defaults;
  sigemptyset(&none);
  sigemptyset(&defaults);
  sigaddset(&defaults, SIGCHLD); // it may wait for children of its own
  posix_spawn_file_actions_init(&actions);
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setsigmask(&attributes, &none);
  posix_spawnattr_setsigdefault(&attributes, &defaults);
  posix_spawnattr_setflags(&attributes,
                           POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF | POSIX_SPAWN_SETPGROUP);
  int error = posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  if (!error)
    error = posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, run->log, O_WRONLY | O_CREAT,
                                             0600);
  if (!error) error = posix_spawn_file_actions_adddup2(&actions, STDOUT_FILENO, STDERR_FILENO);
  if (!error)
    error = posix_spawn(child, run->arguments[0], &actions, &attributes,
                        (char *const *)run->arguments, (char *const *)variables);
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  return error;
}

gp_outcome gp_run_program(const gp_program_run *run) {
  const char **variables = environment_with(run->variables);
  pid_t child = 0;
  const int error = variables ? spawn(&child, run, variables) : ENOMEM;
  free(variables);
  errno = error;
  if (error) return GP_NOT_STARTED;
  int status = 0;
  while (waitpid(child, &status, WNOHANG) == 0) {
    if (run->should_stop(run->closure)) kill(-child, SIGKILL);
    nanosleep(&(struct timespec){.tv_nsec = 2000000}, NULL);
  }
  return status == 0 ? GP_EXITED : GP_EXITED_BADLY;
}

static volatile sig_atomic_t was_interrupted;

static void note_interrupt(int number) {
  (void)number;
  was_interrupted = true;
}

void gp_catch_interrupt(bool is_on) {
  struct sigaction before, after = {.sa_handler = is_on ? note_interrupt : SIG_DFL,
                                    .sa_flags = (int)(SA_RESETHAND | SA_RESTART)};
  sigemptyset(&after.sa_mask);
  sigaction(SIGINT, NULL, &before);
  if (before.sa_handler == (is_on ? SIG_DFL : note_interrupt)) sigaction(SIGINT, &after, NULL);
  was_interrupted = false;
}

bool gp_was_interrupted(void) { return was_interrupted; }
