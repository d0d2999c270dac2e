// Source to cubin, through NVRTC.
#include "cuda/compiler.h"

#include "base/workers.h"
#include "cuda/algorithms.h"
#include "cuda/errata.h"
#include "cuda/gpus.h"
#include "cuda/nvrtc.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// For a kernel that spills registers, from the mildest.
enum { NO_REMEDY, THRIFT, ONE_BLOCK_FEWER, ALL_REGISTERS };

typedef struct compilation {
  const char *source;
  int arch;
  int remedy;    // for spills
  bool deep;     // may nest templates past NVRTC's 200
  bool cautious; // is not optimised by ptxas
  bool as_ptx;
  gp_naming *naming; // NULL for an algorithm's kernel
  gp_binary *binary;
  gp_text *log;
  nvrtc_result result;
  bool is_miscompiled;
} compilation;

enum { MAX_OPTIONS = 20 };

// The newest architecture that NVRTC knows, up to `arch`; 0 if there is none.
static int known_arch(const gp_nvrtc *nvrtc, int arch) {
  int known = 0;
  for (int k = 0; k < nvrtc->arch_count; k++)
    if (nvrtc->archs[k] <= arch) known = nvrtc->archs[k];
  return known;
}

// A GPU that is newer than the compiler gets PTX, which its driver finishes.
static int list_options(const gp_nvrtc *nvrtc, int arch, bool as_ptx, char target[48],
                        const char **options) {
  const int known = known_arch(nvrtc, arch);
  snprintf(target, 48, "--gpu-architecture=%s_%d", known == arch && !as_ptx ? "sm" : "compute",
           known);
  int count = 0;
  options[count++] = target;
  options[count++] = "-std=c++17";
  options[count++] = "-default-device";
  options[count++] = "--device-int128";
  options[count++] = "--diag-error=940";          // a missing return
  options[count++] = "--diag-suppress=2361,2362"; // narrowing in braces
  options[count++] = "--ptxas-options=-v";
  options[count++] = "--modify-stack-limit=false";
  if (nvrtc->version >= 12040) options[count++] = "--minimal";  // no textures to declare
  if (nvrtc->version >= 12090) options[count++] = "--no-cache"; // a hit would have no log
  return count;
}

static void identify(gp_context *context, int arch, gp_text *identity) {
  const gp_nvrtc *nvrtc = gp_nvrtc_open();
  if (*nvrtc->problem)
    gp_fail(context, GP_DEVICE, "%s", nvrtc->problem);
  else if (!known_arch(nvrtc, arch))
    gp_fail(context, GP_DEVICE, "NVRTC %d.%d cannot compile for sm_%d", nvrtc->version / 1000,
            nvrtc->version % 1000 / 10, arch);
  if (gp_failed(context)) return;
  char target[48];
  const char *options[MAX_OPTIONS];
  gp_text_print(identity, "nvrtc %d\n", nvrtc->version);
  for (int k = 0, count = list_options(nvrtc, arch, false, target, options); k < count; k++)
    gp_text_print(identity, "%s\n", options[k]);
}

static nvrtc_result fetch(nvrtc_program program, nvrtc_result (*measure)(nvrtc_program, size_t *),
                          nvrtc_result (*get)(nvrtc_program, char *), gp_text *text) {
  size_t size = 0;
  const nvrtc_result result = measure(program, &size);
  if (result != GP_NVRTC_SUCCESS) return result;
  text->length = 0;
  char *room = gp_text_extend(text, size);
  return room ? get(program, room) : GP_NVRTC_ERROR_OUT_OF_MEMORY;
}

static nvrtc_result ask_names(const gp_nvrtc *nvrtc, nvrtc_program program, const gp_text *all) {
  nvrtc_result result = GP_NVRTC_SUCCESS;
  for (size_t at = 0; at < all->length && !result; at += strlen(all->data + at) + 1)
    result = nvrtc->AddNameExpression(program, all->data + at);
  return result;
}

static nvrtc_result fetch_names(const gp_nvrtc *nvrtc, nvrtc_program program, gp_naming *naming) {
  const gp_text *all = &naming->expressions;
  nvrtc_result result = fetch(program, nvrtc->GetPTXSize, nvrtc->GetPTX, &naming->ptx);
  naming->symbols.length = 0;
  for (size_t at = 0; at < all->length && !result; at += strlen(all->data + at) + 1) {
    const char *symbol = NULL;
    result = nvrtc->GetLoweredName(program, all->data + at, &symbol);
    if (!result) gp_text_append(&naming->symbols, symbol, strlen(symbol) + 1);
  }
  return naming->symbols.failed ? GP_NVRTC_ERROR_OUT_OF_MEMORY : result;
}

static nvrtc_result fetch_cubin(const gp_nvrtc *nvrtc, nvrtc_program program, compilation *job) {
  gp_text *cubin = &job->binary->code, ptx = {0};
  nvrtc_result result = fetch(program, nvrtc->GetCUBINSize, nvrtc->GetCUBIN, cubin);
  if (!result) result = fetch(program, nvrtc->GetPTXSize, nvrtc->GetPTX, &ptx);
  job->is_miscompiled =
      !result && gp_is_miscompiled(cubin, job->arch, (gp_provenance){ptx.data, nvrtc->version});
  gp_text_free(&ptx);
  return result;
}

static int should_stop(void *task, void *unused) {
  (void)unused;
  return gp_should_stop(task);
}

static void run_nvrtc(compilation *job) {
  const gp_nvrtc *nvrtc = gp_nvrtc_open();
  char target[48];
  const char *options[MAX_OPTIONS];
  int count = list_options(nvrtc, job->arch, job->as_ptx, target, options);
  if (!job->naming) options[count++] = "--fmad=false"; // or an item would round by what reads it
  if (job->remedy == THRIFT) options[count++] = "--ptxas-options=--register-usage-level=0";
  if (job->remedy == ONE_BLOCK_FEWER) options[count++] = "-DGP_RELAXED=1";
  if (job->remedy == ALL_REGISTERS) options[count++] = "-DGP_RELAXED=2";
  if (job->deep) options[count++] = "-Xcudafe=--pending_instantiations=4096";
  if (job->cautious) options[count++] = "--ptxas-options=-O0";

  nvrtc_program program = NULL;
  job->result = gp_nvrtc_new_program(&program, job->source);
  if (job->result != GP_NVRTC_SUCCESS) return;
  if (nvrtc->SetFlowCallback) nvrtc->SetFlowCallback(program, should_stop, gp_current_task());
  if (job->naming) job->result = ask_names(nvrtc, program, &job->naming->expressions);
  if (job->result == GP_NVRTC_SUCCESS) job->result = nvrtc->CompileProgram(program, count, options);
  const nvrtc_result logged =
      fetch(program, nvrtc->GetProgramLogSize, nvrtc->GetProgramLog, job->log);
  if (logged != GP_NVRTC_SUCCESS) job->result = logged;
  for (size_t k = 0; logged == GP_NVRTC_SUCCESS && k < job->log->length; k++)
    if (!job->log->data[k]) job->log->data[k] = '\n'; // ptxas's errors come after a zero
  if (job->result == GP_NVRTC_SUCCESS && known_arch(nvrtc, job->arch) == job->arch && !job->as_ptx)
    job->result = fetch_cubin(nvrtc, program, job);
  else if (job->result == GP_NVRTC_SUCCESS)
    job->result = fetch(program, nvrtc->GetPTXSize, nvrtc->GetPTX, &job->binary->code);
  if (job->result == GP_NVRTC_SUCCESS && job->naming)
    job->result = fetch_names(nvrtc, program, job->naming);
  nvrtc->DestroyProgram(&program);
}

// The largest number in ptxas's report that is followed by `unit`.
static int32_t reported(const char *text, const char *unit) {
  long largest = 0;
  for (const char *at = text; (at = strstr(at, unit)); at++) {
    const char *digits = at;
    while (digits > text && digits[-1] != ' ') digits--;
    largest = gp_max(largest, strtol(digits, NULL, 10));
  }
  return (int32_t)largest;
}

gp_resources gp_reported_resources(const char *report) {
  return (gp_resources){reported(report, " registers"), reported(report, " bytes smem"),
                        reported(report, " bytes stack frame")};
}

bool gp_cuda_compile(gp_context *context, int arch, const char *source, gp_naming *naming,
                     gp_binary *binary, gp_text *log) {
  // What is to be PTX becomes a cubin first all the same, as only ptxas tells of spills.
  compilation job = {
      .source = source, .arch = arch, .naming = naming, .binary = binary, .log = log};
  run_nvrtc(&job);
  // The option for this is undocumented, so only views that need it depend on it.
  if (job.result == GP_NVRTC_ERROR_COMPILATION &&
      strstr(gp_text_string(log), "excessive recursion")) {
    job.deep = true;
    run_nvrtc(&job);
  }
  // An operator that needs many registers does better with fewer blocks than with spills.
  while (job.result == GP_NVRTC_SUCCESS && !naming && job.remedy < ALL_REGISTERS &&
         reported(gp_text_string(log), " bytes spill stores") > 0) {
    const bool is_near = reported(gp_text_string(log), " bytes spill stores") <= 32;
    job.remedy = is_near ? job.remedy + 1 : ALL_REGISTERS;
    run_nvrtc(&job);
    if (job.remedy == THRIFT && job.result == GP_NVRTC_ERROR_COMPILATION) {
      job.remedy++; // a thrifty ptxas 13.0 sometimes runs out of predicate registers
      run_nvrtc(&job);
    }
  }
  if (job.result == GP_NVRTC_SUCCESS && !binary->portable && job.is_miscompiled) {
    job.remedy = ALL_REGISTERS;
    job.cautious = true;
    run_nvrtc(&job);
  }
  if (job.result == GP_NVRTC_SUCCESS && binary->portable) {
    job.as_ptx = true;
    run_nvrtc(&job);
  }
  if (job.result == GP_NVRTC_ERROR_OUT_OF_MEMORY)
    gp_fail_host_memory(context);
  else if (job.result != GP_NVRTC_SUCCESS && job.result != GP_NVRTC_ERROR_COMPILATION)
    gp_fail(context, GP_COMPILE, "NVRTC failed with status %d: %.800s", job.result,
            gp_text_string(log));
  binary->resources = gp_reported_resources(gp_text_string(log));
  return job.result == GP_NVRTC_SUCCESS;
}

static bool compile(gp_context *context, int arch, const char *source, gp_binary *binary,
                    gp_text *log) {
  return gp_cuda_compile(context, arch, source, NULL, binary, log);
}

static void write_entry(gp_text *source, const gp_variant *variant, int64_t request_bytes) {
  gp_text_print(
      source,
      "struct gp_tuning {\n  static constexpr int threads = %d, items_per_thread = %d;\n"
      "  static constexpr int vector_items = %d, vectors_per_thread = %d;\n"
      "  static constexpr int look_back = %d, offset_bytes = %d, shared_bytes = %d;\n};\n",
      variant->threads, variant->items_per_thread, variant->vector_items,
      variant->items_per_thread / variant->vector_items, variant->look_back, variant->offset_bytes,
      variant->shared_bytes);
  gp_text_print(source,
                "#if GP_RELAXED == 2\n#define GP_MIN_BLOCKS 1\n#elif GP_RELAXED == 1\n"
                "#define GP_MIN_BLOCKS %d\n#else\n#define GP_MIN_BLOCKS %d\n#endif\n"
                "extern \"C\" __global__ void __launch_bounds__(%d, GP_MIN_BLOCKS)\n"
                "gp_kernel(const %s, const gp_plan plan) {\n  gpuprim::await_earlier_kernel();\n"
                "  gpuprim::%s<gp_tuning>(request, plan);\n}\n",
                (int)gp_max(variant->min_blocks - 1, 1), variant->min_blocks, variant->threads,
                request_bytes > GP_MAX_ARGUMENT_BYTES ? "gp_request &request"
                                                      : "__grid_constant__ gp_request request",
                variant->name);
}

static bool lacks_loops(void) {
  const gp_nvrtc *nvrtc = gp_nvrtc_open();
  return !*nvrtc->problem && nvrtc->version < GP_DRIVER_LOOP_ABI;
}

gp_target gp_cuda_target(int arch) {
  static const gp_compiler compiler = {.prologue = "#define GP_CUDA 1\n",
                                       .list_variants = gp_cuda_list_variants,
                                       .write_entry = write_entry,
                                       .identify = identify,
                                       .compile = compile,
                                       .lacks_loops = lacks_loops};
  gp_target target = {.compiler = &compiler, .platform = GP_CUDA, .arch = arch};
  snprintf(target.name, sizeof target.name, "sm_%d", arch);
  return target;
}

void gp_cuda_check_arch(gp_context *context, int arch) {
  const gp_nvrtc *nvrtc = gp_nvrtc_open();
  if (*nvrtc->problem)
    gp_fail(context, GP_DEVICE, "%s", nvrtc->problem);
  else if (known_arch(nvrtc, arch) != arch)
    gp_fail(context, GP_ARGUMENT, "NVRTC %d.%d does not know sm_%d; its newest is sm_%d",
            nvrtc->version / 1000, nvrtc->version % 1000 / 10, arch,
            nvrtc->archs[nvrtc->arch_count - 1]);
}
