// Describes a kernel to the driver: its arguments as read from its type, and its launch bounds.
#pragma once
#pragma GCC system_header

#include "abi.hpp"

namespace gp_sim {

// A launch argument, as the driver is given it.
template <class T> struct Argument {
  static constexpr unsigned bytes = sizeof(T);
  static const T &from(void *slot) { return *static_cast<const T *>(slot); }
};

template <class T> struct Argument<T &> {
  static constexpr unsigned bytes = sizeof(T *);
  static T &from(void *slot) { return **static_cast<T **>(slot); }
};

// For the address of a variable.
template <auto address> struct Entry {
  static constexpr Kernel kernel = {};
};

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

  static constexpr Kernel kernel = {run<>, &machine, sizeof...(Parameters), bytes};
};

template <Note kind, unsigned number> __forceinline__ void leave_note() {
  asm volatile("nopl %c0(%%rax)" ::"i"(unsigned(kind) << note_bits | number));
}

// The stand-in NVRTC writes these into the source.

constexpr unsigned first_of(unsigned threads, unsigned = 0, unsigned = 0) { return threads; }
template <unsigned threads> __forceinline__ void note_bounds() {
  leave_note<Note::bounds, threads>();
}

struct DynamicShared {
  template <class T> operator T *() const { return reinterpret_cast<T *>(machine->dynamic_shared); }
};

} // namespace gp_sim

#define GP_SIM_EXPORT(...) {(const void *)(__VA_ARGS__), &::gp_sim::Entry<(__VA_ARGS__)>::kernel},
