// What a first call costs a library that compiles CUB at run time. The job is block_scan:SM, and
// CUDA_INCLUDE names the toolkit's header folder.
#include "jobs.hpp"

#include <nvrtc.h>

namespace {

constexpr const char *kernel = R"(
#include <cub/block/block_scan.cuh>
struct Add {
  __device__ unsigned operator()(unsigned a, unsigned b) const { return a + b; }
};
extern "C" __global__ void scan(unsigned *items) {
  using Scan = cub::BlockScan<unsigned, 256>;
  __shared__ Scan::TempStorage scratch;
  unsigned item = items[threadIdx.x];
  Scan(scratch).InclusiveScan(item, item, Add{});
  items[threadIdx.x] = item;
})";

void check(nvrtcResult status, nvrtcProgram program) {
  if (status == NVRTC_SUCCESS) return;
  size_t size = 0;
  nvrtcGetProgramLogSize(program, &size);
  std::string log(size, '\0');
  nvrtcGetProgramLog(program, log.data());
  throw std::runtime_error(nvrtcGetErrorString(status) + (": " + log));
}

Result compile_block_scan(int sm) {
  const std::string arch = "-arch=sm_" + std::to_string(sm);
  const std::vector<const char *> options = {arch.c_str(), "-I" CUDA_INCLUDE,
                                             "-I" CUDA_INCLUDE "/cccl"};
  nvrtcProgram program = nullptr;
  const double time = wall_microseconds([&] {
    check(nvrtcCreateProgram(&program, kernel, "scan.cu", 0, nullptr, nullptr), nullptr);
    check(nvrtcCompileProgram(program, static_cast<int>(options.size()), options.data()), program);
  });
  nvrtcDestroyProgram(&program);
  return {time, ""};
}

} // namespace

int main(int argc, char **argv) {
  return run_jobs({{"block_scan", compile_block_scan}}, argc, argv);
}
