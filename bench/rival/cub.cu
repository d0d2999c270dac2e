// CUB's side of every case in bench/cases.lua. Lengths and counters are 32-bit, CUB's fastest.
#include "device.cuh"

#include <cub/cub.cuh>
#include <thrust/iterator/zip_iterator.h>

// Operators that CUB does not know, as gpuprim's are given as source.

struct Add {
  __device__ u32 operator()(u32 a, u32 b) const { return a + b; }
};

struct Compose {
  __device__ Affine operator()(Affine a, Affine b) const { return {a.m * b.m, a.c * b.m + b.c}; }
};

struct Enclose {
  __device__ Box operator()(Box a, Box b) const {
    return {fminf(a.left, b.left), fminf(a.top, b.top), fmaxf(a.right, b.right),
            fmaxf(a.bottom, b.bottom)};
  }
};

struct Less {
  __device__ bool operator()(u32 a, u32 b) const { return a < b; }
};

struct IsOdd {
  __device__ bool operator()(u32 x) const { return x % 2 == 1; }
};

struct Multiply {
  __host__ __device__ f32 operator()(thrust::tuple<f32, f32> x) const {
    return thrust::get<0>(x) * thrust::get<1>(x);
  }
};

struct SegmentStart {
  i64 length, n;
  __host__ __device__ int operator()(i64 i) const { return int(i * length < n ? i * length : n); }
};

Result copy(int n) {
  const auto x = generate<random_u32>(n);
  const Array<u32> out(n);
  const double time = device_microseconds(n, [&] {
    return cudaMemcpyAsync(out.data(), x.data(), n * sizeof(u32), cudaMemcpyDeviceToDevice);
  });
  return {time, exact(out, n)};
}

template <auto item> Result sum(int n) {
  const auto x = generate<item>(n);
  const Array<ItemOf<item>> out(1);
  const double time = time_cub(n, CUB_CALL(DeviceReduce::Sum, x.data(), out.data(), n));
  return {time, fingerprint_of_sums(out, 1)};
}

Result reduce_boxes(int n) {
  const auto x = generate<random_box<Box>>(n);
  const Array<Box> out(1);
  const Box empty = {INFINITY, INFINITY, -INFINITY, -INFINITY};
  const double time =
      time_cub(n, CUB_CALL(DeviceReduce::Reduce, x.data(), out.data(), n, Enclose{}, empty));
  return {time, exact(out, 1)};
}

Result dot_product(int n) {
  const auto x = generate<random_f32>(n), y = generate<other_random_f32>(n);
  const auto pairs = thrust::make_zip_iterator(x.data(), y.data());
  const Array<f32> out(1);
  const double time = time_cub(n, CUB_CALL(DeviceReduce::TransformReduce, pairs, out.data(), n,
                                           cuda::std::plus<>{}, Multiply{}, 0.0F));
  return {time, approximate(out, 1)};
}

// By the wall clock, until the host has the value. A 64-bit total would take CUB two launches.
Result read_sum(int n) {
  constexpr int calls = 200;
  const auto x = generate<random_u32>(n);
  const Array<u32> out(1);
  const auto algorithm = CUB_CALL(DeviceReduce::Sum, x.data(), out.data(), n);
  size_t bytes = 0;
  check(algorithm(nullptr, bytes));
  const Array<u8> scratch(bytes + 1);
  u32 *total = nullptr;
  check(cudaMallocHost(&total, sizeof *total));
  const auto read_many = [&] {
    for (int k = 0; k < calls; k++) {
      check(algorithm(scratch.data(), bytes));
      check(cudaMemcpyAsync(total, out.data(), sizeof *total, cudaMemcpyDeviceToHost));
      check(cudaStreamSynchronize(nullptr));
    }
  };
  const double time = median_of([&] { return wall_microseconds(read_many) / calls; });
  const Result result = {time, std::to_string(*total)};
  check(cudaFreeHost(total));
  return result;
}

template <auto item> Result running_sum(int n) {
  const auto x = generate<item>(n);
  const Array<ItemOf<item>> out(n);
  const double time = time_cub(n, CUB_CALL(DeviceScan::InclusiveSum, x.data(), out.data(), n));
  return {time, fingerprint_of_sums(out, n)};
}

template <auto item, class Op> Result scan(int n) {
  const auto x = generate<item>(n);
  const Array<ItemOf<item>> out(n);
  const double time =
      time_cub(n, CUB_CALL(DeviceScan::InclusiveScan, x.data(), out.data(), Op{}, n));
  return {time, exact(out, n)};
}

Result select_odd(int n) {
  const auto x = generate<random_u32>(n);
  const Array<u32> out(n);
  const Array<int> count(1);
  const double time =
      time_cub(n, CUB_CALL(DeviceSelect::If, x.data(), out.data(), count.data(), n, IsOdd{}));
  return {time, exact(out, count[0])};
}

Result unique(int n) {
  const auto x = generate<run_keys>(n);
  const Array<u32> out(n);
  const Array<int> count(1);
  const double time =
      time_cub(n, CUB_CALL(DeviceSelect::Unique, x.data(), out.data(), count.data(), n));
  return {time, exact(out, count[0])};
}

Result unique_by_key(int n) {
  const auto keys = generate<run_keys>(n), values = generate<random_u32>(n);
  const Array<u32> out_keys(n), out_values(n);
  const Array<int> count(1);
  const double time = time_cub(n, CUB_CALL(DeviceSelect::UniqueByKey, keys.data(), values.data(),
                                           out_keys.data(), out_values.data(), count.data(), n));
  return {time, exact(out_keys, count[0]) + " " + exact(out_values, count[0])};
}

Result reduce_by_key(int n) {
  const auto keys = generate<run_keys>(n), values = generate<random_u32>(n);
  const Array<u32> out_keys(n), totals(n);
  const Array<int> count(1);
  const double time =
      time_cub(n, CUB_CALL(DeviceReduce::ReduceByKey, keys.data(), out_keys.data(), values.data(),
                           totals.data(), count.data(), cuda::std::plus<>{}, n));
  return {time, exact(out_keys, count[0]) + " " + exact(totals, count[0])};
}

template <auto item> Result sort(int n) {
  const auto x = generate<item>(n);
  const Array<ItemOf<item>> out(n);
  const double time = time_cub(n, CUB_CALL(DeviceRadixSort::SortKeys, x.data(), out.data(), n));
  return {time, exact(out, n)};
}

template <auto item> Result sort_pairs(int n) {
  const auto keys = generate<item>(n);
  const auto values = generate<offset_u32>(n);
  const Array<ItemOf<item>> out_keys(n);
  const Array<u32> out_values(n);
  const double time = time_cub(n, CUB_CALL(DeviceRadixSort::SortPairs, keys.data(), out_keys.data(),
                                           values.data(), out_values.data(), n));
  return {time, exact(out_keys, n) + " " + exact(out_values, n)};
}

Result merge_sort(int n) {
  const auto x = generate<random_u32>(n);
  const Array<u32> out(n);
  const double time =
      time_cub(n, CUB_CALL(DeviceMergeSort::SortKeysCopy, x.data(), out.data(), n, Less{}));
  return {time, exact(out, n)};
}

// The levels are just wide enough to hold the end of the range.
template <auto item, class Level> Result histogram(int n) {
  constexpr int bins = 256;
  constexpr Level end = Level{1} << (8 * sizeof(ItemOf<item>));
  const auto x = generate<item>(n);
  const Array<u32> counts(bins);
  const double time = time_cub(n, CUB_CALL(DeviceHistogram::HistogramEven, x.data(), counts.data(),
                                           bins + 1, Level{0}, end, n));
  return {time, exact(counts, bins)};
}

template <int length> Result segmented_sum(int n) {
  const int segments = (n - 1) / length + 1;
  const auto x = generate<random_f32>(n);
  const auto offsets = tabulate<int>(segments + 1, SegmentStart{length, n});
  const Array<f32> out(segments);
  const double time = time_cub(n, CUB_CALL(DeviceSegmentedReduce::Sum, x.data(), out.data(),
                                           segments, offsets.data(), offsets.data() + 1));
  return {time, approximate(out, segments)};
}

template <int length> Result segmented_sort(int n) {
  const int segments = (n - 1) / length + 1;
  const auto x = generate<random_f32>(n);
  const auto offsets = tabulate<int>(segments + 1, SegmentStart{length, n});
  const Array<f32> out(n);
  const double time = time_cub(n, CUB_CALL(DeviceSegmentedSort::SortKeys, x.data(), out.data(), n,
                                           segments, offsets.data(), offsets.data() + 1));
  return {time, exact(out, n)};
}

int main(int argc, char **argv) {
  const Cases cases = {
      {"copy_u32", copy},
      {"reduce_u32", sum<random_u32>},
      {"reduce_f32", sum<random_f32>},
      {"reduce_box16", reduce_boxes},
      {"zip_map_reduce", dot_product},
      {"sum_read_in_lua", read_sum},
      {"scan_u32", running_sum<random_u32>},
      {"scan_f32", running_sum<random_f32>},
      {"scan_f64", running_sum<random_f64>},
      {"scan_u32_custom", scan<random_u32, Add>},
      {"scan_affine8", scan<random_affine<Affine>, Compose>},
      {"scan_box16", scan<random_box<Box>, Enclose>},
      {"select_u32", select_odd},
      {"unique_u32", unique},
      {"unique_by_key_u32_u32", unique_by_key},
      {"reduce_by_key_u32_u32", reduce_by_key},
      {"sort_u32", sort<random_u32>},
      {"sort_f32", sort<random_f32>},
      {"sort_u32_16bit", sort<short_keys>},
      {"sort_u64", sort<random_u64>},
      {"sort_f64", sort<random_f64>},
      {"sort_pairs_u32_u32", sort_pairs<random_u32>},
      {"sort_pairs_u64_u32", sort_pairs<random_u64>},
      {"sort_compare_u32", merge_sort},
      {"sort_u32_equal", sort<equal_keys>},
      {"sort_u32_sorted", sort<sorted_keys>},
      {"sort_u32_reversed", sort<reversed_keys>},
      {"sort_u32_16_values", sort<sixteen_keys>},
      {"sort_u32_zipf", sort<zipf_keys>},
      {"sort_f32_normal", sort<normal_keys>},
      {"sort_u32_anded", sort<anded_keys>},
      {"histogram_u32_256", histogram<random_u32, i64>},
      {"histogram_u8_256", histogram<random_u8, int>},
      {"segmented_reduce_f32_len4", segmented_sum<4>},
      {"segmented_reduce_f32_len256", segmented_sum<256>},
      {"segmented_reduce_f32_len4194304", segmented_sum<4194304>},
      {"segmented_sort_f32_len4", segmented_sort<4>},
      {"segmented_sort_f32_len256", segmented_sort<256>},
      {"segmented_sort_f32_len4194304", segmented_sort<4194304>},
  };
  return run_jobs(cases, argc, argv);
}
