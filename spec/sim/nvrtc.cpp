// The stand-in NVRTC: builds a program with the host's compiler, for the stand-in driver to run.
#include "common/image.hpp"
#include "common/ledger.hpp"
#include "common/settings.hpp"
#include "compiler/listing.hpp"
#include "compiler/rewrite.hpp"

extern "C" {
#include "cuda/nvrtc.h"
}

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <fcntl.h>
#include <map>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

struct _nvrtcProgram { // NOLINT(bugprone-reserved-identifier): NVRTC's tag
  std::string name, source;
  std::map<std::string, std::string> headers;
  std::string log, cubin, ptx;
  std::vector<std::string> expressions, symbols;

  // Otherwise it is an algorithm's, with the one kernel gp_kernel.
  bool is_module() const { return source.find("#define GP_MODULE") != std::string::npos; }
};

namespace sim {
namespace {

enum {
  success = 0,
  invalid_option = 5,
  compilation_failed = 6,
  unknown_name = 10,
  internal_error = 11
};

constexpr int archs[] = {75, 80, 86, 87, 89, 90, 100, 120};

struct Target {
  int arch = archs[0];
  bool is_ptx = true;
  std::vector<std::string> flags;
};

// What follows `prefix`, or NULL if `option` does not start with it.
const char *after(const char *option, const char *prefix) {
  return strncmp(option, prefix, strlen(prefix)) == 0 ? option + strlen(prefix) : nullptr;
}

bool apply_option(Target &target, const char *option) {
  if (const char *name = after(option, "--gpu-architecture=")) {
    target.is_ptx = after(name, "compute_") != nullptr;
    const char *number = after(name, target.is_ptx ? "compute_" : "sm_");
    target.arch = number ? int(strtol(number, nullptr, 10)) : 0;
    return std::count(std::begin(archs), std::end(archs), target.arch) != 0;
  }
  if (after(option, "-D")) target.flags.emplace_back(option);
  if (strstr(option, "--register-usage-level")) target.flags.emplace_back("-DGP_SIM_THRIFTY");
  return option[0] == '-'; // the rest steer NVIDIA's code generator and its warnings
}

// Runs a command with its output in `log_path`. A host that ignores SIGCHLD gets no exit status,
// so the caller judges by the files that the command leaves.
bool run(const std::vector<std::string> &command, const std::string &log_path) {
  std::vector<char *> arguments(command.size() + 1);
  for (size_t k = 0; k < command.size(); k++) arguments[k] = const_cast<char *>(command[k].c_str());
  std::string path = std::string("PATH=") + SIM_CXX;
  path = path.substr(0, path.rfind('/')) + ":/usr/bin:/bin";
  char *environment[] = {path.data(), nullptr};

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, 2, log_path.c_str(), O_WRONLY | O_CREAT, 0600);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  sigset_t all;
  sigfillset(&all);
  posix_spawnattr_setsigdefault(&attributes, &all);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGDEF);
  pid_t child;
  int error =
      posix_spawn(&child, arguments[0], &actions, &attributes, arguments.data(), environment);
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  while (error == 0 && waitpid(child, nullptr, 0) < 0 && errno == EINTR) continue;
  return error == 0;
}

bool write_sources(const _nvrtcProgram &program, const TemporaryFolder &folder) {
  // Diagnostics name files as NVRTC's would, without the folder.
  auto named = [](const std::string &name, const std::string &text) {
    return "#line 1 \"" + name + "\"\n" + text;
  };
  for (const auto &[name, text] : program.headers) {
    bool replaced = name == "gpuprim/ptx.cuh";
    if (!write_file(folder / name, replaced ? "#include <ptx.cuh>\n" : named(name, text)))
      return false;
  }
  std::string exports = program.is_module() ? "" : "GP_SIM_EXPORT(&gp_kernel)\n";
  for (const std::string &expression : program.expressions)
    exports += "GP_SIM_EXPORT(" + expression + ")\n";
  exports = "extern \"C\" [[gnu::visibility(\"default\")]] const ::gp_sim::Export gp_sim_exports[] "
            "= {\n" +
            exports + "{}};\n";
  return write_file(folder / "main.cpp", (program.is_module() ? "#include <library.hpp>\n" : "") +
                                             named(program.name, rewrite_for_host(program.source)) +
                                             "\n" + named("__nv_name_map", exports));
}

std::vector<std::string> compiler_command(const Target &target, const TemporaryFolder &folder) {
  std::vector<std::string> command = {SIM_CXX,
                                      "-D__CUDA_ARCH__=" + std::to_string(10 * target.arch)};
  auto add = [&](const std::vector<std::string> &words) {
    command.insert(command.end(), words.begin(), words.end());
  };
  // Of -O0, -Og and -O1, this takes the least time to compile, and runs almost as fast as any.
  add({"-Og", "-pipe", "-shared", "-fPIC", "-nostdlib", "-nostdinc", "-fvisibility=hidden"});
  add({"-fno-exceptions", "-fno-rtti", "-fno-threadsafe-statics", "-fno-stack-protector"});
  // The language as NVRTC takes it.
  add({"-std=c++17", "-fno-strict-aliasing", "-fwrapv", "-ffp-contract=off"});
  add({"-ftemplate-depth=4096", "-Werror=return-type", "-Wno-narrowing", "-Wno-attributes"});
  // What faults on a GPU must trap here.
  add({"-fsanitize=alignment", "-fsanitize-undefined-trap-on-error", "-fstack-clash-protection"});
  add({"-I", folder / "", "-I", SIM_DEVICE_DIR, "-include", "builtins.hpp"});
  add({folder / "main.cpp", "-lgcc", "-o", folder / "module.so"});
  add(target.flags);
  add(settings().compiler_flags);
  return command;
}

bool describe_module(_nvrtcProgram &program, const std::string &file) {
  Library library(file);
  if (!library.problem.empty()) {
    program.log += "linker: error: " + library.problem + "\n";
    return false;
  }
  program.ptx = list_as_ptx(library);
  for (const gp_sim::Export &entry : library.exports)
    program.symbols.push_back(library.at(entry.address)->name);
  return true;
}

int compile(_nvrtcProgram &program, const Target &target) {
  TemporaryFolder folder;
  if (!write_sources(program, folder) || !run(compiler_command(target, folder), folder / "log"))
    return refuse(internal_error, "cannot run %s in %s", SIM_CXX, (folder / "").c_str());
  program.log = read_file(folder / "log");
  std::string library = read_file(folder / "module.so");
  if (library.empty() || (program.is_module() && !describe_module(program, library)))
    return compilation_failed;

  ImageHeader header = {ImageHeader::expected_magic,
                        library.size(),
                        std::hash<std::string_view>()(library),
                        target.arch,
                        settings().nvrtc_version,
                        target.is_ptx,
                        static_shared_bytes(library)};
  // All kernels of a module get room for the shared variables of all, so no one of them is judged.
  bool has_several = program.ptx.find(".entry") != program.ptx.rfind(".entry");
  if (header.static_shared_bytes > (has_several ? module_shared_limit : default_shared_limit)) {
    program.log += "ptxas error   : Entry function uses too much shared data (" +
                   std::to_string(header.static_shared_bytes) + " bytes)\n";
    return compilation_failed;
  }
  std::string image = std::string(reinterpret_cast<const char *>(&header), sizeof header) + library;
  if (target.is_ptx)
    program.ptx += '\0' + image;
  else
    program.cubin = image;
  return success;
}

int give_size(size_t *size, size_t value) {
  *size = value;
  return success;
}

int give_bytes(char *to, const std::string &from, size_t terminator) {
  std::copy_n(from.c_str(), from.size() + terminator, to);
  return success;
}

} // namespace
} // namespace sim

using namespace sim;

#define SIM_MAY_FAIL()                                                                             \
  if (int planned = planned_result(__func__)) return planned

extern "C" {

// NOLINTNEXTLINE(bugprone-macro-parentheses)
#define SIM_DECLARE(name, parameters) nvrtc_result nvrtc##name parameters;
GP_NVRTC_FUNCTIONS(SIM_DECLARE)

int nvrtcVersion(int *major, int *minor) {
  SIM_MAY_FAIL();
  *major = settings().nvrtc_version / 1000;
  *minor = settings().nvrtc_version % 1000 / 10;
  return success;
}

int nvrtcGetNumSupportedArchs(int *count) {
  SIM_MAY_FAIL();
  *count = int(std::size(archs));
  return success;
}

int nvrtcGetSupportedArchs(int *list) {
  SIM_MAY_FAIL();
  std::copy(std::begin(archs), std::end(archs), list);
  return success;
}

int nvrtcCreateProgram(nvrtc_program *program, const char *source, const char *name, int count,
                       const char *const *headers, const char *const *header_names) {
  SIM_MAY_FAIL();
  *program = new _nvrtcProgram{name ? name : "default_program", source, {}, {}, {}, {}, {}, {}};
  for (int k = 0; k < count; k++) (*program)->headers[header_names[k]] = headers[k];
  ledger.programs++;
  return success;
}

int nvrtcDestroyProgram(nvrtc_program *program) {
  SIM_MAY_FAIL();
  if (*program) ledger.programs--;
  delete *program;
  *program = nullptr;
  return success;
}

int nvrtcAddNameExpression(nvrtc_program program, const char *expression) {
  SIM_MAY_FAIL();
  program->expressions.emplace_back(expression);
  return success;
}

int nvrtcGetLoweredName(nvrtc_program program, const char *expression, const char **symbol) {
  SIM_MAY_FAIL();
  const auto &all = program->expressions;
  size_t index = std::find(all.begin(), all.end(), expression) - all.begin();
  if (index >= program->symbols.size()) return unknown_name;
  *symbol = program->symbols[index].c_str();
  return success;
}

int nvrtcCompileProgram(nvrtc_program program, int count, const char *const *options) {
  SIM_MAY_FAIL();
  Target target;
  for (int k = 0; k < count; k++) {
    if (apply_option(target, options[k])) continue;
    program->log = std::string("nvrtc: error: invalid option ") + options[k] + "\n";
    return invalid_option;
  }
  return compile(*program, target);
}

int nvrtcGetProgramLogSize(nvrtc_program program, size_t *size) {
  SIM_MAY_FAIL();
  return give_size(size, program->log.size() + 1);
}
int nvrtcGetProgramLog(nvrtc_program program, char *log) {
  SIM_MAY_FAIL();
  return give_bytes(log, program->log, 1);
}
int nvrtcGetCUBINSize(nvrtc_program program, size_t *size) {
  SIM_MAY_FAIL();
  return give_size(size, program->cubin.size());
}
int nvrtcGetCUBIN(nvrtc_program program, char *cubin) {
  SIM_MAY_FAIL();
  return give_bytes(cubin, program->cubin, 0);
}
int nvrtcGetPTXSize(nvrtc_program program, size_t *size) {
  SIM_MAY_FAIL();
  return give_size(size, program->ptx.size() + 1);
}
int nvrtcGetPTX(nvrtc_program program, char *ptx) {
  SIM_MAY_FAIL();
  return give_bytes(ptx, program->ptx, 1);
}

} // extern "C"
