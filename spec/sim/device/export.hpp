// Describes a kernel to the driver: its launch bounds, and its arguments as read from its type.
#pragma once
#pragma GCC system_header

#include "abi.hpp"

namespace gp_sim {

struct Bounds {
  constexpr Bounds(unsigned threads, unsigned = 0) : threads(threads) {}
  unsigned threads;
};

// Gives ::gp_sim_bounds a value in programs that do not declare it.
inline namespace unbounded {
constexpr Bounds gp_sim_bounds(1024);
}

// A launch argument, as the driver is given it.
template <class T> struct Argument {
  static constexpr unsigned bytes = sizeof(T);
  static const T &from(void *slot) { return *static_cast<const T *>(slot); }
};

template <class T> struct Argument<T &> {
  static constexpr unsigned bytes = sizeof(T *);
  static T &from(void *slot) { return **static_cast<T **>(slot); }
};

template <auto function> struct Entry;

template <class... Parameters, void (*function)(Parameters...)> struct Entry<function> {
  static_assert((0 + ... + Argument<Parameters>::bytes) <= 32764, "too many bytes of parameters");
  static constexpr unsigned bytes[] = {Argument<Parameters>::bytes..., 0};

  // Takes one index for each parameter, then calls.
  template <unsigned... index> static void run(void *const *slots) {
    if constexpr (sizeof...(index) < sizeof...(Parameters))
      run<index..., sizeof...(index)>(slots);
    else
      function(Argument<Parameters>::from(slots[index])...);
  }

  static constexpr Kernel describe(Bounds bounds) {
    return {run<>, &machine, bounds.threads, sizeof...(Parameters), bytes};
  }
};

} // namespace gp_sim

using namespace gp_sim::unbounded;

// Stands between `void` and the kernel's name: it ends that declaration, and starts it afresh.
#define __launch_bounds__(...)                                                                     \
  gp_sim_unused();                                                                                 \
  constexpr ::gp_sim::Bounds gp_sim_bounds(__VA_ARGS__);                                           \
  extern "C" void

#define GP_SIM_EXPORT(name)                                                                        \
  extern "C" __attribute__((visibility("default"))) const ::gp_sim::Kernel gp_sim_##name =         \
      ::gp_sim::Entry<name>::describe(::gp_sim_bounds);
