// Uses the stand-in, rightly or wrongly, in the way named on the command line, and prints the
// result. spec/faults/stand_in_spec.lua holds each against what a real driver would say.
extern "C" {
#include "cuda/driver.h"
#include "cuda/nvrtc.h"
}

#include <cstdio>
#include <cstdlib>
#include <dlfcn.h>
#include <functional>
#include <map>
#include <string>

namespace {

gp_driver cu;
gp_nvrtc nvrtc;
cu_context contexts[2];
cu_stream stream;

constexpr unsigned words = 64;
cu_pointer data; // of `words` zeros

void check(cu_result result) {
  if (result == 0) return;
  const char *name;
  cu.GetErrorName(result, &name);
  puts(name);
  exit(0);
}

cu_pointer allocate(size_t bytes) {
  cu_pointer pointer;
  check(cu.MemAlloc(&pointer, bytes));
  return pointer;
}

void start() {
  void *driver = dlopen(getenv("GPUPRIM_LIBCUDA"), RTLD_NOW);
  void *compiler = dlopen(getenv("GPUPRIM_LIBNVRTC"), RTLD_NOW);
  auto find = reinterpret_cast<cu_result (*)(const char *, void *, int, uint64_t, int *)>(
      dlsym(driver, "cuGetProcAddress_v2"));
#define FIND(name, parameters) find("cu" #name, &cu.name, GP_DRIVER_ABI, 0, nullptr);
  GP_DRIVER_FUNCTIONS(FIND)
#undef FIND
#define FIND(name, parameters)                                                                     \
  nvrtc.name = reinterpret_cast<decltype(nvrtc.name)>(dlsym(compiler, "nvrtc" #name));
  GP_NVRTC_FUNCTIONS(FIND)
#undef FIND
  check(cu.Init(0));
  for (int gpu : {0, 1}) check(cu.DevicePrimaryCtxRetain(&contexts[gpu], gpu));
  check(cu.CtxPushCurrent(contexts[0]));
  check(cu.StreamCreate(&stream, 0));
  data = allocate(words * sizeof(unsigned));
  check(cu.MemsetD8Async(data, 0, words * sizeof(unsigned), stream));
}

cu_function load(const std::string &body, const std::string &arch = "sm_90") {
  std::string source = "extern \"C\" __global__ void __launch_bounds__(128, 1) "
                       "gp_kernel(unsigned *data) { unsigned t = threadIdx.x; " +
                       body + " }";
  std::string option = "--gpu-architecture=" + arch;
  const char *options[] = {option.c_str()};
  nvrtc_program program;
  nvrtc.CreateProgram(&program, source.c_str(), "misuse.cu", 0, nullptr, nullptr);
  if (nvrtc.CompileProgram(program, 1, options) != 0) {
    puts("does not compile");
    exit(0);
  }
  size_t bytes;
  nvrtc.GetCUBINSize(program, &bytes);
  std::string cubin(bytes, 0);
  nvrtc.GetCUBIN(program, cubin.data());
  nvrtc.DestroyProgram(&program);
  cu_module module;
  cu_function function;
  check(cu.ModuleLoadData(&module, cubin.data()));
  check(cu.ModuleGetFunction(&function, module, "gp_kernel"));
  return function;
}

// Prints the first word of `data` afterwards.
void launch(cu_function function, unsigned blocks = 1, unsigned threads = 128,
            unsigned shared = 0) {
  void *arguments[] = {&data};
  unsigned first;
  check(cu.LaunchKernel(function, blocks, 1, 1, threads, 1, 1, shared, stream, arguments, nullptr));
  check(cu.MemcpyDtoHAsync(&first, data, sizeof first, stream));
  printf("%u\n", first);
}

std::string block_sum(const std::string &barrier) {
  return "__shared__ unsigned totals[4]; unsigned sum = t;"
         "for (int d = 16; d; d /= 2) sum += __shfl_xor_sync(~0u, sum, d);"
         "if (t % 32 == 0) totals[t / 32] = sum;" +
         barrier + "if (t < 4) atomicAdd(data, totals[t]);";
}

// Each block waits until `turn` others have finished.
std::string in_turn(const std::string &turn) {
  return "if (t) return; unsigned turn = " + turn +
         "; while (*(volatile unsigned *)data != turn) __nanosleep(20); atomicAdd(data, 1);";
}

const std::map<std::string, std::function<void()>> &uses() {
  static const std::map<std::string, std::function<void()>> all = {
      {"block sum", [] { launch(load(block_sum("__syncthreads();")), 20); }},
      {"block sum without a barrier", [] { launch(load(block_sum("")), 20); }},
      {"turns by ticket", [] { launch(load(in_turn("atomicAdd(data + 1, 1)")), 200); }},
      {"turns by block index", [] { launch(load(in_turn("blockIdx.x")), 200); }},
      {"six blocks meet",
       [] {
         launch(load("if (t) return; atomicAdd(data, 1);"
                     "while (*(volatile unsigned *)data < 6) __nanosleep(20);"),
                6);
       }},
      {"division by zero", [] { launch(load("data[1 + t % 8] = t / data[20]; data[0] = 7;")); }},
      {"fresh shared memory", [] { launch(load("__shared__ volatile unsigned s; *data = s;")); }},
      {"fresh memory", [] { data = allocate(4), launch(load("")); }},
      {"write past the end", [] { launch(load("data[t] = 1;")); }},
      {"write before the start", [] { launch(load("data[-1] = 1;")); }},
      {"misaligned atomic", [] { launch(load("atomicAdd((unsigned *)((char *)data + 2), 1);")); }},
      {"misaligned load", [] { launch(load("*data = *(unsigned long long *)(data + 1);")); }},
      {"divergent barrier", [] { launch(load("if (t % 2) __syncthreads(); else __syncwarp();")); }},
      {"no blocks", [] { launch(load(""), 0); }},
      {"threads past the launch bounds", [] { launch(load(""), 1, 256); }},
      {"shared memory without asking", [] { launch(load(""), 1, 128, 50000); }},
      {"more shared memory than there is",
       [] {
         check(cu.FuncSetAttribute(load(""), GP_CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
                                   240000));
       }},
      {"too much static shared memory",
       [] { load("__shared__ volatile char s[50000]; s[t] = 1;"); }},
      {"cubin for another architecture", [] { load("", "sm_80"); }},
      {"no context", [] { cu.CtxPopCurrent(nullptr), allocate(4); }},
      {"stream of another context",
       [] { cu.CtxPushCurrent(contexts[1]), check(cu.StreamSynchronize(stream)); }},
      {"memory of another GPU",
       [] {
         cu.CtxPushCurrent(contexts[1]);
         data = allocate(4);
         cu.CtxPopCurrent(nullptr);
         launch(load("*data = 1;"));
       }},
      {"copy past the end", [] { check(cu.MemcpyDtoDAsync(allocate(4), data, 8, stream)); }},
      {"double free", [] { check(cu.MemFree(data)), check(cu.MemFree(data)); }},
  };
  return all;
}

} // namespace

int main(int count, char **arguments) {
  if (count != 2 || !uses().count(arguments[1])) return 2;
  start();
  uses().at(arguments[1])();
}
