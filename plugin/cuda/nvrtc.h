// NVIDIA's run-time compiler, opened at run time.
#pragma once

#include "os/nvidia.h"

#include <stddef.h>

typedef int nvrtc_result;
typedef struct _nvrtcProgram *nvrtc_program; // NOLINT(bugprone-reserved-identifier): NVRTC's tag

enum { GP_NVRTC_SUCCESS = 0, GP_NVRTC_ERROR_OUT_OF_MEMORY = 1, GP_NVRTC_ERROR_COMPILATION = 6 };

// X(name, parameters): the entry point is "nvrtc" name.
#define GP_NVRTC_FUNCTIONS(X)                                                                      \
  X(Version, (int *major, int *minor))                                                             \
  X(GetNumSupportedArchs, (int *count))                                                            \
  X(GetSupportedArchs, (int *archs))                                                               \
  X(CreateProgram, (nvrtc_program * program, const char *source, const char *name, int count,      \
                    const char *const *headers, const char *const *header_names))                  \
  X(DestroyProgram, (nvrtc_program * program))                                                     \
  X(AddNameExpression, (nvrtc_program program, const char *expression))                            \
  X(GetLoweredName, (nvrtc_program program, const char *expression, const char **symbol))          \
  X(CompileProgram, (nvrtc_program program, int count, const char *const *options))                \
  X(GetProgramLogSize, (nvrtc_program program, size_t * size))                                     \
  X(GetProgramLog, (nvrtc_program program, char *log))                                             \
  X(GetCUBINSize, (nvrtc_program program, size_t * size))                                          \
  X(GetCUBIN, (nvrtc_program program, char *cubin))                                                \
  X(GetPTXSize, (nvrtc_program program, size_t * size))                                            \
  X(GetPTX, (nvrtc_program program, char *ptx))

enum { GP_NVRTC_MAX_ARCHS = 64 };

typedef struct gp_nvrtc {
#define GP_DECLARE(name, parameters)                                                               \
  nvrtc_result(*name) parameters; // NOLINT(bugprone-macro-parentheses)
  GP_NVRTC_FUNCTIONS(GP_DECLARE)
#undef GP_DECLARE
  // NULL in an older NVRTC, whose compiles cannot be stopped.
  nvrtc_result (*SetFlowCallback)(nvrtc_program program, int (*stops)(void *, void *), void *data);
  int version;                               // 1000 * major + 10 * minor, as the driver counts
  int archs[GP_NVRTC_MAX_ARCHS], arch_count; // ascending
  char path[512];                            // empty if no library was found
  char problem[768]; // empty if the compiler is usable; else why not, and what to do
} gp_nvrtc;

// NVRTC 12 suits every driver that we take.
#define GP_NVRTC_REMEDY                                                                            \
  "install NVRTC with `pip install nvidia-cuda-nvrtc-cu12` in an active virtual or conda "         \
  "environment, or set GPUPRIM_LIBNVRTC to a CUDA toolkit's " GP_NVRTC_LIBRARY

// Opens the NVRTC that suits the driver best, once a process. Never NULL: look at `problem`.
const gp_nvrtc *gp_nvrtc_open(void);
// A program that may include our headers. Compiling it leaves the host's signals alone.
nvrtc_result gp_nvrtc_new_program(nvrtc_program *program, const char *source);
