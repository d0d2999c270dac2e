// A plain cudaMemcpy from memory that is not pinned, as a Lua string is not.
#include "jobs.hpp"

#include <cuda_runtime.h>

namespace {

void check(cudaError_t status) {
  if (status != cudaSuccess) throw std::runtime_error(cudaGetErrorString(status));
}

Result upload(int n) {
  std::vector<u32> items(n), arrived(n);
  for (int i = 0; i < n; i++) items[i] = random_u32(i);
  const size_t bytes = items.size() * sizeof(u32);
  void *on_device = nullptr;
  check(cudaMalloc(&on_device, bytes));
  const double time = median_of([&] {
    return wall_microseconds([&] {
      check(cudaMemcpy(on_device, items.data(), bytes, cudaMemcpyHostToDevice));
      check(cudaDeviceSynchronize());
    });
  });
  check(cudaMemcpy(arrived.data(), on_device, bytes, cudaMemcpyDeviceToHost));
  check(cudaFree(on_device));
  u64 checksum = 0;
  for (int i = 0; i < n; i++) checksum += digest(arrived[i], i);
  return {time, exact_fingerprint(n, checksum)};
}

} // namespace

int main(int argc, char **argv) { return run_jobs({{"upload_u32", upload}}, argc, argv); }
