// What every rival program shares. Its arguments are jobs, NAME:N. It answers each with a line
// "NAME:N <tab> microseconds <tab> fingerprint", and exits at the first that fails.
#pragma once

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <cstdio>
#include <functional>
#include <map>
#include <stdexcept>
#include <string>
#include <vector>

using u8 = std::uint8_t;
using u32 = std::uint32_t;
using u64 = std::uint64_t;
using i64 = std::int64_t;
using f32 = float;
using f64 = double;

#include "../items.inc"

struct Result {
  double microseconds;
  std::string fingerprint;
};

using Cases = std::map<std::string, std::function<Result(int n)>>;

template <class Work> double wall_microseconds(Work work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  const auto stop = std::chrono::steady_clock::now();
  return std::chrono::duration<double, std::micro>(stop - start).count();
}

template <class Sample> double median_of(Sample sample, int samples = 11, int warm_ups = 2) {
  for (int k = 0; k < warm_ups; k++) sample();
  std::vector<double> values(samples);
  std::generate(values.begin(), values.end(), sample);
  std::sort(values.begin(), values.end());
  return values[samples / 2];
}

// Fingerprints are read by bench/fingerprint.lua.
inline std::string exact_fingerprint(i64 length, u64 checksum) {
  return std::to_string(length) + "#" + std::to_string(static_cast<i64>(checksum));
}

inline int run_jobs(const Cases &cases, int argc, char **argv) {
  try {
    for (const std::string &job : std::vector<std::string>(argv + 1, argv + argc)) {
      const size_t colon = job.rfind(':');
      const auto found = cases.find(job.substr(0, colon));
      if (found == cases.end()) throw std::runtime_error("no such case: " + job);
      const Result result = found->second(std::stoi(job.substr(colon + 1)));
      std::printf("%s\t%.3f\t%s\n", job.c_str(), result.microseconds, result.fingerprint.c_str());
      std::fflush(stdout);
    }
    return 0;
  } catch (const std::exception &error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
  }
}
