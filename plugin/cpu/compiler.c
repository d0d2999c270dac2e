// Source to a shared library, through the host's C++ compiler.
#include "base/files.h"
#include "base/workers.h"
#include "cpu/cpu.h"
#include "jit/headers.h"
#include "os/machine.h"
#include "os/process.h"
#include "os/temporary.h"
#include "os/threads.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

// Without the default libraries, the checks on division call the kernel's own handler. With
// wrapping on, no other arithmetic is checked. `char` is signed on every processor.
static const char *const options[] = {
    "-std=c++17",
    "-O3",
    "-shared",
    "-s",
    "-pipe",
    "-fno-exceptions",
    "-fno-rtti",
    "-fno-strict-aliasing",
    "-fno-math-errno",
    "-fno-trapping-math", // kernels run with traps off; GCC can then do without many branches
    "-ffp-contract=off",
    "-fwrapv",
    "-fsigned-char",
    "-fsanitize=integer-divide-by-zero,signed-integer-overflow",
    "--param=sra-max-scalarization-size-Ospeed=256", // GCC then holds an Array in registers
    "-ftemplate-depth=4096",
    "-Werror=return-type",
    "-Wno-narrowing",
    "-fdiagnostics-color=never",
    "-nodefaultlibs",
    "-xc++",
};
// The first is for code that runs only here. The rest keep that from fusing: see may_be_fused.
static const char *const native[] = {"-march=native", "-mno-fma", "-mno-fma4", "-mno-avx512f"};

enum { MOST_LAST_OPTIONS = 10 };

// `last_options` follow the source. MinGW's libraries need each other, so they form a group.
static const struct {
  const char *name, *cross_compiler, *last_options[MOST_LAST_OPTIONS];
} systems[] = {
    [GP_LINUX] = {"cpu-linux",
                  "x86_64-linux-gnu-g++",
                  {"-fPIC", "-fvisibility=hidden", "-Wl,-z,defs", "-lm", "-lc", "-lgcc"}},
    [GP_WINDOWS] = {"cpu-windows",
                    "x86_64-w64-mingw32-g++",
                    {"-Wl,--no-insert-timestamp", "-Wl,--start-group", "-lmingw32", "-lgcc",
                     "-lmingwex", "-lmsvcrt", "-lkernel32", "-Wl,--end-group"}},
};

static bool find_cross_compiler(gp_system system, char *found, size_t size) {
  if (gp_find_program(systems[system].cross_compiler, found, size)) return true;
  snprintf(found, size, "the target \"%s\" needs %s on the PATH%s", systems[system].name,
           systems[system].cross_compiler,
           system == GP_WINDOWS ? "; Debian has it in g++-mingw-w64-x86-64-win32" : "");
  return false;
}

bool gp_cpu_find_compiler(gp_system system, char *found, size_t size) {
  if (system != GP_THIS_SYSTEM) return find_cross_compiler(system, found, size);
  const char *chosen = gp_environment("GPUPRIM_CXX");
  if (chosen) {
    if (gp_find_program(chosen, found, size)) return true;
    snprintf(found, size,
             "GPUPRIM_CXX names '%.400s', which is no program; install a C++ compiler such as g++, "
             "and name that",
             chosen);
    return false;
  }
  if (gp_find_program("g++", found, size) || gp_find_program("clang++", found, size) ||
      gp_find_program("c++", found, size))
    return true;
  snprintf(found, size,
           "the CPU device needs a C++ compiler, and none is on the PATH; install g++ or clang++, "
           "or set GPUPRIM_CXX");
  return false;
}

static char features[3072];
static void read_features(void) { gp_processor_features(features, sizeof features); }

// The compiler is known by its file, as asking for its version would cost every process a spawn.
static void identify(gp_context *context, int arch, gp_text *identity) {
  char path[1024];
  gp_file_status status = {0};
  if (!gp_cpu_find_compiler(arch, path, sizeof path)) gp_fail(context, GP_DEVICE, "%s", path);
  gp_path_describe(path, &status);
  gp_text_print(identity, "%s %lld %lld\n", path, (long long)status.bytes,
                (long long)status.modified);
  for (int k = 0; k < GP_COUNT_OF(options); k++) gp_text_print(identity, "%s\n", options[k]);
  for (int k = 0; k < GP_COUNT_OF(native); k++) gp_text_print(identity, "%s\n", native[k]);
  static gp_once once = GP_ONCE_INIT;
  gp_call_once(&once, read_features);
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

// The files in a compile's temporary folder.
static const char source_name[] = "kernel.cpp", library_name[] = "kernel.so", log_name[] = "log";

static void write_source(gp_context *context, const char *folder, const char *source) {
  bool *seen = gp_temporary(context, (size_t)gp_header_count * sizeof *seen);
  if (!seen) return;
  memset(seen, 0, (size_t)gp_header_count * sizeof *seen);
  gp_text expanded = {0};
  expand_includes(&expanded, source, seen);
  if (gp_check_text(context, &expanded) &&
      !gp_replace_file(folder, source_name, &expanded, GP_PRIVATE_FILE))
    gp_fail(context, GP_DEVICE, "cannot write %s/%s (errno %d); set TMPDIR to a folder with room",
            folder, source_name, errno);
  gp_text_free(&expanded);
}

// In spite of -ffp-contract=off, GCC 12.2 fuses products that are added in one lane of a vector and
// subtracted in the next, as complex numbers' are. It takes a struct, or statements, to write that.
static bool may_be_fused(const char *source) {
  return strchr(source, '*') && (strstr(source, "gp_struct") || strstr(source, "gpuprim::each("));
}

// On other processors vectors are in the baseline, and compilers disagree on how to
// name the one at hand.
static void list_native_options(const char *source, const char **to) {
  char family[72];
  gp_processor_family(family, sizeof family);
  if (strcmp(family, "x86_64") != 0) return;
  const int count = may_be_fused(source) ? GP_COUNT_OF(native) : 1;
  memcpy(to, native, (size_t)count * sizeof *native);
}

// Gives false if the compiler is known to have failed.
static bool run_compiler(gp_context *context, int arch, const char *folder, const char *source,
                         bool portable) {
  char path[1024];
  if (!gp_cpu_find_compiler(arch, path, sizeof path)) gp_fail(context, GP_DEVICE, "%s", path);
  struct {
    char source[GP_PATH_BYTES], library[GP_PATH_BYTES], log[GP_PATH_BYTES],
        tmpdir[GP_PATH_BYTES + 8];
  } *paths = gp_temporary(context, sizeof *paths);
  if (!paths) return false;
  gp_path_join(paths->source, folder, source_name);
  gp_path_join(paths->library, folder, library_name);
  gp_path_join(paths->log, folder, log_name);
  snprintf(paths->tmpdir, sizeof paths->tmpdir, "TMPDIR=%s", folder);

  const char *arguments[GP_COUNT_OF(options) + MOST_LAST_OPTIONS + GP_COUNT_OF(native) + 5] = {
      path, "-o", paths->library};
  int count = 3;
  for (int k = 0; k < GP_COUNT_OF(options); k++) arguments[count++] = options[k];
  arguments[count++] = paths->source;
  for (const char *const *option = systems[arch].last_options; *option; option++)
    arguments[count++] = *option;
  // GCC for Windows does not align the stack for wider vectors.
  if (!portable && arch == GP_THIS_SYSTEM && arch != GP_WINDOWS)
    list_native_options(source, arguments + count);

  // Its messages are read by a program, so they must be in English. Its temporaries go beside ours.
  const char *const variables[] = {"LC_ALL=C", paths->tmpdir, NULL};
  const gp_outcome outcome = gp_run_program(&(gp_program_run){
      arguments, variables, folder, paths->log, gp_should_stop, gp_current_task()});
  if (outcome == GP_NOT_STARTED)
    gp_fail(context, errno == ENOMEM ? GP_MEMORY : GP_DEVICE,
            "cannot start the compiler %s (errno %d)", path, errno);
  return outcome == GP_EXITED;
}

static bool compile(gp_context *context, int arch, const char *source, gp_binary *binary,
                    gp_text *log) {
  gp_temporary_folder temporary;
  const char *folder = temporary.path;
  if (!gp_make_temporary_folder(&temporary)) {
    gp_fail(context, GP_DEVICE, "cannot make a temporary folder to compile in; set TMPDIR");
    return false;
  }
  write_source(context, folder, source);
  const bool compiled = !gp_failed(context) &&
                        run_compiler(context, arch, folder, source, binary->portable) &&
                        gp_read_file(folder, library_name, &binary->code);
  if (!compiled) gp_read_file(folder, log_name, log);
  gp_remove_temporary_folder(&temporary);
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

gp_target gp_cpu_target(gp_system system) {
  static const gp_compiler compiler = {.prologue = "",
                                       .list_variants = gp_cpu_list_variants,
                                       .write_entry = write_entry,
                                       .identify = identify,
                                       .compile = compile};
  gp_target target = {.compiler = &compiler, .platform = GP_CPU, .arch = (int)system};
  snprintf(target.name, sizeof target.name, "%s",
           system == GP_THIS_SYSTEM ? "cpu" : systems[system].name);
  return target;
}
