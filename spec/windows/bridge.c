// A Wine library, which is Windows's on one side and Linux's on the other. Through it a Windows
// program reaches the stand-in driver and NVRTC in BRIDGE_FOLDER, and Linux's programs.
#include "cuda/driver.h"
#include "cuda/nvrtc.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <spawn.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define WINDOWS __attribute__((ms_abi))

// Every function of the two takes up to eight integers or pointers, and any more do no harm.
#define PARAMETERS                                                                                 \
  intptr_t a, intptr_t b, intptr_t c, intptr_t d, intptr_t e, intptr_t f, intptr_t g, intptr_t h
#define ARGUMENTS a, b, c, d, e, f, g, h
typedef int function(PARAMETERS);

static void *find(const char *library, const char *name) {
  dlopen("libm.so.6", RTLD_NOW | RTLD_GLOBAL); // kernels expect it of their host
  char path[4096];
  snprintf(path, sizeof path, "%s/%s", getenv("BRIDGE_FOLDER"), library);
  return dlsym(dlopen(path, RTLD_NOW), name);
}

#define FORWARD(name, parameters)                                                                  \
  WINDOWS int nvrtc##name(PARAMETERS) {                                                            \
    return ((function *)find("libnvrtc.so", "nvrtc" #name))(ARGUMENTS);                            \
  }
GP_NVRTC_FUNCTIONS(FORWARD)

#define DRIVER_FUNCTIONS(X) GP_DRIVER_FUNCTIONS(X) GP_DRIVER_LOOP_FUNCTIONS(X)
#define THUNK(name, parameters)                                                                    \
  static void *real_##name;                                                                        \
  static WINDOWS int thunk_##name(PARAMETERS) { return ((function *)real_##name)(ARGUMENTS); }
DRIVER_FUNCTIONS(THUNK)

WINDOWS int cuGetProcAddress_v2(const char *symbol, void **address, int version, uint64_t flags,
                                int *status) {
  int (*get)(const char *, void **, int, uint64_t, int *) =
      find("libcuda.so", "cuGetProcAddress_v2");
  *address = NULL;
#define MATCH(name, parameters)                                                                    \
  if (strcmp(symbol, "cu" #name) == 0) {                                                           \
    const int result = get(symbol, &real_##name, version, flags, status);                          \
    *address = real_##name ? thunk_##name : NULL;                                                  \
    return result;                                                                                 \
  }
  DRIVER_FUNCTIONS(MATCH)
  return 0;
}

// Runs a Linux program with its output in the file `log`, and gives its status.
WINDOWS int run_on_linux(char **arguments, const char *log) {
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, log, O_WRONLY | O_CREAT, 0600);
  pid_t child = 0;
  int status = 1;
  char *variables[] = {"PATH=/usr/local/bin:/usr/bin:/bin", NULL};
  if (posix_spawn(&child, "/usr/bin/env", &actions, NULL, arguments, variables) == 0)
    waitpid(child, &status, 0);
  return status != 0;
}
