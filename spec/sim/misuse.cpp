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
#include <set>
#include <string>
#include <vector>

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
#define FIND(name, parameters) find("cu" #name, &cu.name, GP_DRIVER_LOOP_ABI, 0, nullptr);
  GP_DRIVER_LOOP_FUNCTIONS(FIND)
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

unsigned first_word() {
  unsigned first;
  check(cu.MemcpyDtoHAsync(&first, data, sizeof first, stream));
  return first;
}

// Prints the first word of `data` afterwards.
void launch(cu_function function, unsigned blocks = 1, unsigned threads = 128,
            unsigned shared = 0) {
  void *arguments[] = {&data};
  const cu_launch shape = {{blocks, 1, 1}, {threads, 1, 1}, shared, stream, nullptr, 0};
  check(cu.LaunchKernelEx(&shape, function, arguments, nullptr));
  printf("%u\n", first_word());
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

// `race` sets the first byte of `data` to 1 and to 2. Prints which of them was ever the last.
void print_winners(const std::function<void()> &race) {
  std::set<unsigned> winners;
  for (int round = 0; round < 50; round++) {
    race();
    winners.insert(first_word());
  }
  for (unsigned winner : winners) printf("%u", winner);
  puts("");
}

void race_streams(bool ordered) {
  cu_stream other;
  cu_event event;
  check(cu.StreamCreate(&other, GP_CU_STREAM_NON_BLOCKING));
  check(cu.EventCreate(&event, GP_CU_EVENT_DISABLE_TIMING));
  check(cu.StreamSynchronize(stream));
  print_winners([=] {
    check(cu.MemsetD8Async(data, 1, 1, other));
    check(cu.EventRecord(event, other));
    if (ordered) check(cu.StreamWaitEvent(stream, event, 0));
    check(cu.MemsetD8Async(data, 2, 1, stream));
    while (cu.EventQuery(event) == GP_CU_ERROR_NOT_READY) {
    }
  });
}

cu_graph new_graph() {
  cu_graph graph;
  check(cu.GraphCreate(&graph, 0));
  return graph;
}

cu_graph_exec instantiate(cu_graph graph) {
  cu_graph_exec executable;
  check(cu.GraphInstantiateWithFlags(&executable, graph, 0));
  check(cu.GraphDestroy(graph));
  return executable;
}

// The second node names the first `dependencies` times.
cu_graph_exec two_nodes(size_t dependencies) {
  cu_graph graph = new_graph();
  cu_graph_node first, second;
  const cu_memset_node one = {data, 0, 1, 1, 1, 1}, two = {data, 0, 2, 1, 1, 1};
  check(cu.GraphAddMemsetNode(&first, graph, nullptr, 0, &one, contexts[0]));
  const std::vector<cu_graph_node> after(dependencies, first);
  check(cu.GraphAddMemsetNode(&second, graph, after.data(), after.size(), &two, contexts[0]));
  return instantiate(graph);
}

void race_nodes(size_t dependencies) {
  print_winners([graph = two_nodes(dependencies)] { check(cu.GraphLaunch(graph, stream)); });
}

void count_to_five_in_a_loop() {
  cu_graph graph = new_graph();
  cu_conditional_node loop = {};
  check(cu.GraphConditionalHandleCreate(&loop.condition, graph, contexts[0], 1,
                                        GP_CU_GRAPH_COND_ASSIGN_DEFAULT));
  loop.type = GP_CU_GRAPH_NODE_TYPE_CONDITIONAL;
  loop.conditional_type = GP_CU_GRAPH_COND_TYPE_WHILE;
  loop.body_count = 1;
  loop.context = contexts[0];
  cu_graph_node node;
  check(cu.GraphAddNode(&node, graph, nullptr, nullptr, 0, &loop));
  void *arguments[] = {&data};
  const cu_kernel_node turn = {
      load("cudaGraphSetConditional(" + std::to_string(loop.condition) + "u, ++*data < 5);"),
      {1, 1, 1},
      {1, 1, 1},
      0,
      arguments,
      nullptr,
      {}};
  check(cu.GraphAddKernelNode(&node, loop.bodies[0], nullptr, 0, &turn));
  check(cu.GraphLaunch(instantiate(graph), stream));
  printf("%u\n", first_word());
}

void reuse_pinned_memory_early() {
  unsigned *pinned;
  check(cu.MemHostAlloc(reinterpret_cast<void **>(&pinned), sizeof *pinned, 0));
  print_winners([=] {
    *pinned = 1;
    check(cu.MemcpyHtoDAsync(data, pinned, sizeof *pinned, stream));
    *pinned = 2;
  });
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
      {"two streams", [] { race_streams(false); }},
      {"two streams and an event", [] { race_streams(true); }},
      {"two nodes", [] { race_nodes(0); }},
      {"two nodes and an edge", [] { race_nodes(1); }},
      {"an edge given twice", [] { race_nodes(2); }},
      {"a loop", count_to_five_in_a_loop},
      {"pinned memory reused early", reuse_pinned_memory_early},
      {"a graph that outlives its memory",
       [] {
         cu_graph_exec graph = two_nodes(1);
         check(cu.MemFree(data));
         check(cu.GraphLaunch(graph, stream));
         check(cu.StreamSynchronize(stream));
       }},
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
