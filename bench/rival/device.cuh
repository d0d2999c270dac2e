// Device arrays, timing and fingerprints for the CUB rival.
#pragma once

#include "jobs.hpp"

#include <cuda_runtime.h>
#include <thrust/execution_policy.h>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/tabulate.h>
#include <thrust/transform_reduce.h>

#include <memory>
#include <sstream>
#include <thread>

struct Affine {
  u32 m, c;
};

struct Box {
  f32 left, top, right, bottom;
};

inline void check(cudaError_t status) {
  if (status != cudaSuccess) throw std::runtime_error(cudaGetErrorString(status));
}

// Starts as zeros, so that an item left unwritten cannot pass for right.
template <class T> class Array {
public:
  explicit Array(size_t length) {
    T *items = nullptr;
    check(cudaMalloc(&items, length * sizeof(T)));
    items_.reset(items);
    check(cudaMemset(items, 0, length * sizeof(T)));
  }

  T *data() const { return items_.get(); }

  T operator[](i64 i) const {
    T item;
    check(cudaMemcpy(&item, data() + i, sizeof item, cudaMemcpyDeviceToHost));
    return item;
  }

private:
  struct Free {
    void operator()(T *items) const { cudaFree(items); }
  };
  std::unique_ptr<T, Free> items_;
};

template <class T, class Item> Array<T> tabulate(int n, Item item) {
  Array<T> array(n);
  thrust::tabulate(thrust::device, array.data(), array.data() + n, item);
  return array;
}

template <auto item> using ItemOf = decltype(item(0));

template <class T, T (*item)(u64)> struct Generator {
  __host__ __device__ T operator()(u64 i) const { return item(i); }
};

template <auto item> Array<ItemOf<item>> generate(int n) {
  return tabulate<ItemOf<item>>(n, Generator<ItemOf<item>, item>{});
}

// ---- Timing

template <class Call> double device_microseconds(int n, Call call) {
  // Work that the driver does on the last case's freed memory must not slow this one down.
  std::this_thread::sleep_for(std::chrono::nanoseconds(n / 4));
  const int calls = n <= 1 << 20 ? 20 : 1;
  cudaEvent_t start = nullptr, stop = nullptr;
  check(cudaEventCreate(&start));
  check(cudaEventCreate(&stop));
  const double median = median_of([&] {
    check(cudaEventRecord(start));
    for (int k = 0; k < calls; k++) check(call());
    check(cudaEventRecord(stop));
    check(cudaEventSynchronize(stop));
    float milliseconds = 0;
    check(cudaEventElapsedTime(&milliseconds, start, stop));
    return 1e3 * milliseconds / calls;
  });
  check(cudaEventDestroy(start));
  check(cudaEventDestroy(stop));
  return median;
}

// Times algorithm(scratch, scratch_bytes, arguments...), with the scratch allocated beforehand.
template <class Algorithm> double time_cub(int n, Algorithm algorithm) {
  size_t bytes = 0;
  check(algorithm(nullptr, bytes));
  const Array<u8> scratch(bytes + 1); // never null, which would ask for the size again
  return device_microseconds(n, [&] { return algorithm(scratch.data(), bytes); });
}

#define CUB_CALL(algorithm, ...)                                                                   \
  [&](void *scratch, size_t &bytes) { return cub::algorithm(scratch, bytes, __VA_ARGS__); }

// ---- Fingerprints

constexpr u64 word(u32 x) { return x; }
constexpr u64 word(u64 x) { return x; }
constexpr u64 word(f32 x) { return float_word(x); }
constexpr u64 word(f64 x) { return float_word(x); }
constexpr u64 word(Affine x) { return affine_word(x); }
constexpr u64 word(Box x) { return box_word(x); }

template <class T> struct DigestAt {
  const T *items;
  __host__ __device__ u64 operator()(i64 i) const { return digest(word(items[i]), i); }
};

template <class T> struct DoubleAt {
  const T *items;
  __host__ __device__ f64 operator()(i64 i) const { return items[i]; }
};

template <class Term> auto sum_over(i64 n, Term term) {
  using Total = decltype(term(0));
  const thrust::counting_iterator<i64> first(0);
  return thrust::transform_reduce(thrust::device, first, first + n, term, Total{},
                                  cuda::std::plus<Total>{});
}

template <class T> std::string exact(const Array<T> &array, i64 n) {
  return exact_fingerprint(n, sum_over(n, DigestAt<T>{array.data()}));
}

// For float sums, whose bits depend on the order of addition: the total, and some evenly spread.
template <class T> std::string approximate(const Array<T> &array, i64 n) {
  constexpr int gaps = 7;
  std::ostringstream text;
  text.precision(17);
  text << sum_over(n, DoubleAt<T>{array.data()});
  for (int k = 0; k <= gaps; k++) text << ' ' << array[k * (n - 1) / gaps];
  return text.str();
}

template <class T> std::string fingerprint_of_sums(const Array<T> &array, i64 n) {
  if constexpr (std::is_floating_point_v<T>)
    return approximate(array, n);
  else
    return exact(array, n);
}
