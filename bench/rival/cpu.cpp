// The CPU device's rivals: the standard library, and Highway's vqsort where it is installed.
#include "jobs.hpp"

#include <numeric>

#ifdef WITH_VQSORT
#include <hwy/contrib/sort/vqsort.h>
#endif

namespace {

using Items = std::vector<u32>;

Items generate(int n) {
  Items items(n);
  for (int i = 0; i < n; i++) items[i] = random_u32(i);
  return items;
}

std::string exact(const Items &items) {
  u64 checksum = 0;
  for (size_t i = 0; i < items.size(); i++) checksum += digest(items[i], i);
  return exact_fingerprint(static_cast<i64>(items.size()), checksum);
}

// Keeps the compiler from sharing work between samples.
void publish(const Items &items) { asm volatile("" : : "r"(items.data()) : "memory"); }

template <class Algorithm> Result buffer_to_buffer(int n, int out_length, Algorithm algorithm) {
  const Items x = generate(n);
  Items out(out_length);
  const auto call = [&] {
    publish(x);
    algorithm(x, out);
    publish(out);
  };
  const double time = median_of([&] { return wall_microseconds(call); });
  return {time, exact(out)};
}

// Restoring the input is not timed.
template <class Sort> Result sort_in_place(int n, int samples, Sort sort) {
  const Items x = generate(n);
  Items out;
  const auto sample = [&] {
    out = x;
    return wall_microseconds([&] { sort(out); });
  };
  const double time = median_of(sample, samples, 0);
  return {time, exact(out)};
}

Result std_reduce(int n) {
  return buffer_to_buffer(
      n, 1, [](const Items &x, Items &out) { out[0] = std::reduce(x.begin(), x.end()); });
}

Result std_scan(int n) {
  return buffer_to_buffer(n, n, [](const Items &x, Items &out) {
    std::inclusive_scan(x.begin(), x.end(), out.begin());
  });
}

Result std_sort(int n) {
  return sort_in_place(n, 3, [](Items &x) { std::sort(x.begin(), x.end()); });
}

#ifdef WITH_VQSORT
Result vqsort(int n) {
  const hwy::Sorter sorter;
  return sort_in_place(n, 11, [&](Items &x) { sorter(x.data(), x.size(), hwy::SortAscending()); });
}
#endif

} // namespace

int main(int argc, char **argv) {
  const Cases cases = {
      {"std::reduce", std_reduce},
      {"std::inclusive_scan", std_scan},
      {"std::sort", std_sort},
#ifdef WITH_VQSORT
      {"vqsort", vqsort},
#endif
  };
  return run_jobs(cases, argc, argv);
}
