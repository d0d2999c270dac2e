// What the source that cub.lua writes is made of. Each rival is a function that Lua loads.
#pragma once

#include <thrust/iterator/counting_iterator.h>

#include <lua.hpp>

#include <algorithm>
#include <cstdint>
#include <stdexcept>
#include <vector>

using u8 = uint8_t;
using i16 = int16_t;
using u16 = uint16_t;
using i32 = int32_t;
using u32 = uint32_t;
using i64 = long long;
using u64 = unsigned long long;
using f32 = float;
using f64 = double;

template <int words> struct Record {
  f32 key;
  u32 rest[words];

  __host__ __device__ bool operator==(const Record &other) const { return key == other.key; }
};

inline void check(cudaError_t status) {
  if (status != cudaSuccess) throw std::runtime_error(cudaGetErrorString(status));
}

// Temporary memory, cut from one buffer. Each algorithm is asked for its needs just once.
class Scratch {
public:
  Scratch(char *begin, i64 bytes) : begin(begin), end(begin + bytes) {}

  void restart() { next = begin, asked = 0; }

  template <class T> T *array(i64 length) {
    char *const taken = next;
    next += (length * sizeof(T) / 256 + 1) * 256;
    if (next > end) throw std::runtime_error("the rival needs more scratch");
    return reinterpret_cast<T *>(taken);
  }

  template <class Algorithm> void run(Algorithm algorithm) {
    if (asked == needs.size()) check(algorithm(nullptr, needs.emplace_back()));
    size_t bytes = needs[asked++];
    check(algorithm(array<char>(bytes), bytes));
  }

private:
  char *const begin, *const end, *next = nullptr;
  std::vector<size_t> needs;
  size_t asked = 0;
};

// The arguments are evaluated outside the lambda, as nvcc allows no device lambda in a generic one.
#define CUB(algorithm, ...)                                                                        \
  [&](auto... given) {                                                                             \
    scratch.run([&](void *room, size_t &bytes) { return cub::algorithm(room, bytes, given...); }); \
  }(__VA_ARGS__)

template <class Size, class Body> __global__ void plain_kernel(Size n, Body body) {
  const Size i = Size(blockIdx.x) * blockDim.x + threadIdx.x;
  if (i < n) body(i);
}

template <class Size, class Body> void for_each_index(Size n, Body body) {
  plain_kernel<<<unsigned((n + 255) / 256), 256>>>(n, body);
}

inline void read_back(const i64 *answer) {
  static i64 *const pinned = [] {
    i64 *memory = nullptr;
    check(cudaMallocHost(&memory, sizeof *memory));
    return memory;
  }();
  check(cudaMemcpyAsync(pinned, answer, sizeof *answer, cudaMemcpyDeviceToHost));
  check(cudaStreamSynchronize(nullptr));
}

// A buffer is two of these, its address and its length.
struct Argument {
  void *address;
  i64 integer;
  f64 real;
};

using Way = void(const Argument *, Scratch &, bool is_checking);

// As in timing.lua.
template <class Call> double median_microseconds(int calls, Call call) {
  cudaEvent_t start = nullptr, stop = nullptr;
  check(cudaEventCreate(&start));
  check(cudaEventCreate(&stop));
  const auto sample = [&] {
    check(cudaEventRecord(start));
    for (int k = 0; k < calls; k++) call();
    check(cudaEventRecord(stop));
    check(cudaEventSynchronize(stop));
    float milliseconds = 0;
    check(cudaEventElapsedTime(&milliseconds, start, stop));
    return milliseconds;
  };
  std::vector<float> samples(sample() > 3 ? 3 : 11);
  std::generate(samples.begin(), samples.end(), sample);
  std::sort(samples.begin(), samples.end());
  check(cudaEventDestroy(start));
  check(cudaEventDestroy(stop));
  return 1e3 * samples[samples.size() / 2] / calls;
}

// Lua passes the way's number, the calls in a row (0 for one call that is to be checked), the
// scratch buffer, and the job's data. Gives microseconds, or a message.
inline int run_rival(lua_State *L, const std::vector<Way *> &ways) {
  std::vector<Argument> given;
  for (int k = 1; k <= lua_gettop(L); k++)
    given.push_back({lua_touserdata(L, k), lua_tointeger(L, k), lua_tonumber(L, k)});
  Scratch scratch(static_cast<char *>(given[2].address), given[3].integer);
  const int calls = int(given[1].integer);
  const auto call = [&] {
    scratch.restart();
    ways.at(given[0].integer - 1)(&given[4], scratch, calls == 0);
  };
  try {
    call();
    check(cudaGetLastError());
    check(cudaDeviceSynchronize());
    lua_pushnumber(L, calls ? median_microseconds(calls, call) : 0);
  } catch (const std::exception &error) {
    lua_pushstring(L, error.what());
  }
  return 1;
}
