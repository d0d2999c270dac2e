// Source to a shared library, through the host's C++ compiler.
#include "cpu/cpu.h"
#include "jit/headers.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

// Without the default libraries, the checks on division call the kernel's own handler. With
// wrapping on, no other arithmetic is checked.
static const char *const options[] = {
    "-std=c++17",
    "-O3",
    "-fPIC",
    "-shared",
    "-s",
    "-pipe",
    "-fvisibility=hidden",
    "-fno-exceptions",
    "-fno-rtti",
    "-fno-strict-aliasing",
    "-fno-math-errno",
    "-ffp-contract=off",
    "-fwrapv",
    "-fsanitize=integer-divide-by-zero,signed-integer-overflow",
    "-ftemplate-depth=4096",
    "-Werror=return-type",
    "-Wno-narrowing",
    "-fdiagnostics-color=never",
    "-nodefaultlibs",
    "-Wl,-z,defs",
    "-xc++",
};
static const char *const libraries[] = {"-lm", "-lc", "-lgcc"};

static bool is_program(const char *path) {
  struct stat status;
  return stat(path, &status) == 0 && S_ISREG(status.st_mode) && access(path, X_OK) == 0;
}

static bool find_program(const char *name, char *found, size_t size) {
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

bool gp_cpu_find_compiler(char *found, size_t size) {
  const char *chosen = secure_getenv("GPUPRIM_CXX");
  if (chosen && *chosen) {
    if (find_program(chosen, found, size)) return true;
    snprintf(found, size,
             "GPUPRIM_CXX names '%.400s', which is no program; install a C++ compiler such as g++, "
             "and name that",
             chosen);
    return false;
  }
  if (find_program("g++", found, size) || find_program("clang++", found, size) ||
      find_program("c++", found, size))
    return true;
  snprintf(found, size,
           "the CPU device needs a C++ compiler, and none is on the PATH; install g++ or clang++, "
           "or set GPUPRIM_CXX");
  return false;
}

// The compiler is known by its file, as asking for its version would cost every process a spawn.
static void identify(gp_context *context, int arch, gp_text *identity) {
  (void)arch;
  char path[1024], features[3072];
  struct stat status = {0};
  if (!gp_cpu_find_compiler(path, sizeof path)) gp_fail(context, GP_DEVICE, "%s", path);
  stat(path, &status);
  gp_text_print(identity, "%s %lld %lld\n", path, (long long)status.st_size,
                (long long)status.st_mtime);
  for (int k = 0; k < GP_COUNT_OF(options); k++) gp_text_print(identity, "%s\n", options[k]);
  gp_cpu_info("flags", features, sizeof features);
  if (!*features) gp_cpu_info("Features", features, sizeof features);
  gp_text_print(identity, "%s\n", features);
}

// Copies `text`, with each of our headers in the place of its first #include. The GPU's stay out.
static void expand_includes(gp_text *out, const char *text, bool *seen) {
  static const char include[] = "#include <", once[] = "#pragma once";
  for (size_t length; *text; text += length) {
    length = strcspn(text, "\n");
    length += text[length] != '\0';
    int header = 0;
    if (strncmp(text, include, strlen(include)) == 0)
      while (header < gp_header_count && strncmp(text + strlen(include), gp_header_names[header],
                                                 strlen(gp_header_names[header])) != 0)
        header++;
    else
      header = gp_header_count;

    if (header == gp_header_count) {
      if (strncmp(text, once, strlen(once)) != 0) gp_text_append(out, text, length);
    } else if (!seen[header] && !strstr(gp_header_names[header], ".cuh")) {
      seen[header] = true;
      expand_includes(out, gp_header_texts[header], seen);
    }
  }
}

typedef struct workshop {
  char folder[512], source[544], library[544], log[544];
} workshop;

static bool open_workshop(workshop *shop) {
  const char *const places[] = {secure_getenv("TMPDIR"), "/tmp", "/var/tmp", "/dev/shm"};
  for (int k = 0; k < GP_COUNT_OF(places); k++) {
    if (!places[k] || *places[k] != '/') continue;
    snprintf(shop->folder, sizeof shop->folder, "%s/gpuprim-XXXXXX", places[k]);
    if (!mkdtemp(shop->folder)) continue;
    snprintf(shop->source, sizeof shop->source, "%s/kernel.cpp", shop->folder);
    snprintf(shop->library, sizeof shop->library, "%s/kernel.so", shop->folder);
    snprintf(shop->log, sizeof shop->log, "%s/log", shop->folder);
    return true;
  }
  return false;
}

static bool read_file(const char *path, gp_text *text) {
  const int file = open(path, O_RDONLY | O_CLOEXEC);
  if (file < 0) return false;
  const bool whole = gp_text_read(text, file);
  close(file);
  return whole;
}

static void write_source(gp_context *context, const char *path, const char *source) {
  gp_text expanded = {0};
  bool seen[128] = {0};
  expand_includes(&expanded, source, seen);
  if (gp_check_text(context, &expanded)) {
    const int file = open(path, O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
    if (file < 0 || !gp_text_write(&expanded, file))
      gp_fail(context, GP_DEVICE, "cannot write %s (errno %d); set TMPDIR to a folder with room",
              path, errno);
    if (file >= 0) close(file);
  }
  gp_text_free(&expanded);
}

// Messages are read by a program, so they must be in English. Its own temporaries go beside ours.
static char **environment_for(gp_context *context, const workshop *shop) {
  size_t count = 0;
  while (environ && environ[count]) count++;
  char **variables = gp_temporary(context, (count + 3) * sizeof(char *) + sizeof shop->folder + 8);
  if (!variables) return NULL;
  size_t kept = 0;
  variables[kept++] = "LC_ALL=C";
  variables[kept++] = (char *)(variables + count + 3);
  snprintf(variables[1], sizeof shop->folder + 8, "TMPDIR=%s", shop->folder);
  for (size_t k = 0; k < count; k++)
    if (strncmp(environ[k], "LC_ALL=", 7) != 0 && strncmp(environ[k], "TMPDIR=", 7) != 0)
      variables[kept++] = environ[k];
  variables[kept] = NULL;
  return variables;
}

static int spawn(pid_t *child, char *const *arguments, char *const *variables, const char *log) {
  posix_spawn_file_actions_t actions;
  posix_spawnattr_t attributes;
  sigset_t none, defaults;
  sigemptyset(&none);
  sigemptyset(&defaults);
  sigaddset(&defaults, SIGCHLD); // the compiler waits for children of its own
  posix_spawn_file_actions_init(&actions);
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setsigmask(&attributes, &none);
  posix_spawnattr_setsigdefault(&attributes, &defaults);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);
  int error = posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  if (!error)
    error =
        posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, log, O_WRONLY | O_CREAT, 0600);
  if (!error) error = posix_spawn_file_actions_adddup2(&actions, STDOUT_FILENO, STDERR_FILENO);
  if (!error) error = posix_spawn(child, arguments[0], &actions, &attributes, arguments, variables);
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  return error;
}

// Gives false if the compiler is known to have failed. Where the host ignores SIGCHLD, or reaps
// children itself, the wait ends with the child but says nothing.
static bool run_compiler(gp_context *context, const workshop *shop, bool portable) {
  char path[1024];
  if (!gp_cpu_find_compiler(path, sizeof path)) gp_fail(context, GP_DEVICE, "%s", path);
  const char *arguments[GP_COUNT_OF(options) + GP_COUNT_OF(libraries) + 6] = {path, "-o",
                                                                              shop->library};
  memcpy(arguments + 3, options, sizeof options);
  arguments[3 + GP_COUNT_OF(options)] = shop->source;
  memcpy(arguments + 4 + GP_COUNT_OF(options), libraries, sizeof libraries);
  if (!portable) arguments[4 + GP_COUNT_OF(options) + GP_COUNT_OF(libraries)] = "-march=native";
  char **variables = environment_for(context, shop);
  if (!variables) return false;

  pid_t child = 0;
  const int error = spawn(&child, (char *const *)arguments, variables, shop->log);
  if (error) {
    gp_fail(context, error == ENOMEM ? GP_MEMORY : GP_DEVICE,
            "cannot start the compiler %s (errno %d)", path, error);
    return false;
  }
  int status = 0;
  while (waitpid(child, &status, 0) < 0 && errno == EINTR) continue;
  return status == 0;
}

static bool compile(gp_context *context, int arch, const char *source, gp_binary *binary,
                    gp_text *log) {
  (void)arch;
  workshop shop;
  if (!open_workshop(&shop)) {
    gp_fail(context, GP_DEVICE, "cannot make a temporary folder to compile in; set TMPDIR");
    return false;
  }
  write_source(context, shop.source, source);
  const bool compiled = !gp_failed(context) && run_compiler(context, &shop, binary->portable) &&
                        read_file(shop.library, &binary->code);
  if (!compiled) read_file(shop.log, log);
  unlink(shop.source);
  unlink(shop.library);
  unlink(shop.log);
  rmdir(shop.folder);
  return compiled;
}

static void write_entry(gp_text *source, const gp_variant *variant, int64_t request_bytes) {
  (void)request_bytes;
  gp_text_print(source,
                "extern \"C\" [[gnu::visibility(\"default\")]] void\n"
                "gp_kernel(const gp_request &request, const gp_cpu_plan &plan) {\n"
                "  gpuprim::start_kernel(plan);\n  gpuprim::%s(request, plan);\n}\n",
                variant->name);
}

gp_target gp_cpu_target(void) {
  static const gp_compiler compiler = {"", gp_cpu_variants, write_entry, identify, compile};
  return (gp_target){.compiler = &compiler, .name = "cpu"};
}
