// CUDA's keywords and built-in functions for a host compiler. Every program starts with this file.
#pragma once
#pragma GCC system_header

#include "abi.hpp"

#define __host__
#define __device__
#define __constant__
#define __global__ __attribute__((visibility("protected"))) // by which kernels are found
#define __launch_bounds__(...)
#define __grid_constant__
#define __forceinline__ inline __attribute__((always_inline))
#define __noinline__ __attribute__((noinline))
#define __align__(bytes) __attribute__((aligned(bytes)))

#define threadIdx (::gp_sim::running().thread_index)
#define blockIdx (::gp_sim::running().block_index)
#define blockDim (::gp_sim::running().block_size)
#define gridDim (::gp_sim::running().grid_size)

namespace gp_sim {

inline Machine *machine;

[[gnu::always_inline]] inline const Machine &running() { return *machine; }

inline bool is_shared(const void *address) {
  return address >= machine->static_shared && address < machine->shared_end;
}

inline void check_aligned(const void *address, unsigned long bytes) {
  if (reinterpret_cast<unsigned long>(address) % bytes != 0)
    machine->fault(misaligned_address, "a misaligned access");
}

// Only one thread runs at a time, so an update is atomic if it does not pause half way.
template <class T, class Update> T atomically(T *address, Update update) {
  check_aligned(address, sizeof(T));
  if (!is_shared(address)) machine->pause(false);
  T old = *address;
  *address = update(old);
  return old;
}

template <class T> T shuffle(unsigned mask, T value, unsigned source) {
  static_assert(sizeof(T) <= 8, "a shuffle moves at most 8 bytes");
  unsigned long long bits = 0;
  __builtin_memcpy(&bits, &value, sizeof(T));
  const Exchange &all = machine->exchange(Collective::shuffle, mask, bits);
  bits = all.lanes >> source & 1 ? all.values[source] : 0xa5a5a5a5a5a5a5a5;
  __builtin_memcpy(&value, &bits, sizeof(T));
  return value;
}

template <class T> struct Same { using type = T; };
template <class T> using same = typename Same<T>::type;

} // namespace gp_sim

// Shared variables are compiled as thread-local ones, whose addresses the compiler asks of this
// function. Defining it here gives each block a copy of its own, with no OS thread behind it.
#define __shared__ thread_local
extern "C" [[gnu::visibility("hidden")]] void *__tls_get_addr(const unsigned long *module_offset) {
  return gp_sim::machine->static_shared + module_offset[1];
}

inline void __syncthreads() { gp_sim::machine->barrier(0); }
inline int __syncthreads_count(int vote) { return gp_sim::machine->barrier(vote != 0); }
#define GP_SIM_REDUCTION(name, expression)                                                         \
  inline unsigned name(unsigned mask, unsigned a) {                                                \
    for (int distance = 1; distance < 32; distance *= 2) {                                         \
      const unsigned b = gp_sim::shuffle(mask, a, threadIdx.x % 32 ^ distance);                    \
      a = (expression);                                                                            \
    }                                                                                              \
    return a;                                                                                      \
  }
GP_SIM_REDUCTION(__reduce_min_sync, a < b ? a : b)
GP_SIM_REDUCTION(__reduce_max_sync, a < b ? b : a)
GP_SIM_REDUCTION(__reduce_or_sync, a | b)
#undef GP_SIM_REDUCTION

inline float __fdividef(float a, float b) { return a / b; }
inline int __syncthreads_or(int vote) { return __syncthreads_count(vote) != 0; }
inline void __nanosleep(unsigned) { gp_sim::machine->pause(true); }

inline void __syncwarp(unsigned mask = ~0u) {
  gp_sim::machine->exchange(gp_sim::Collective::sync, mask, 0);
}

inline unsigned __ballot_sync(unsigned mask, int vote) {
  return gp_sim::machine->exchange(gp_sim::Collective::ballot, mask, vote != 0).nonzero;
}

inline int __any_sync(unsigned mask, int vote) { return __ballot_sync(mask, vote) != 0; }
inline int __all_sync(unsigned mask, int vote) { return __ballot_sync(mask, !vote) == 0; }

inline unsigned __match_any_sync(unsigned mask, unsigned long long value) {
  const gp_sim::Exchange &all = gp_sim::machine->exchange(gp_sim::Collective::match, mask, value);
  unsigned peers = 0;
  for (int lane = 0; lane < 32; lane++) peers |= unsigned(all.values[lane] == value) << lane;
  return peers & all.lanes;
}

template <class T> T __shfl_sync(unsigned mask, T value, int source, int width = 32) {
  return gp_sim::shuffle(mask, value, (gp_sim::machine->lane & -width) | (source & (width - 1)));
}

template <class T> T __shfl_up_sync(unsigned mask, T value, unsigned delta, int width = 32) {
  unsigned lane = gp_sim::machine->lane;
  return gp_sim::shuffle(mask, value, (lane & (width - 1)) >= delta ? lane - delta : lane);
}

template <class T> T __shfl_down_sync(unsigned mask, T value, unsigned delta, int width = 32) {
  unsigned lane = gp_sim::machine->lane;
  return gp_sim::shuffle(mask, value, (lane & (width - 1)) + delta < width ? lane + delta : lane);
}

template <class T> T __shfl_xor_sync(unsigned mask, T value, int flip, int width = 32) {
  unsigned lane = gp_sim::machine->lane, source = (lane ^ flip) & 31;
  return gp_sim::shuffle(mask, value, source <= (lane | (width - 1)) ? source : lane);
}

#define GP_SIM_ATOMIC(name, result)                                                                \
  template <class T> T name(T *address, gp_sim::same<T> value) {                                   \
    static_assert(sizeof(T) >= 4, #name " needs 4 or 8 bytes");                                    \
    return gp_sim::atomically(address, [=](T old) -> T { return result; });                        \
  }
GP_SIM_ATOMIC(atomicAdd, old + value)
GP_SIM_ATOMIC(atomicOr, old | value)
GP_SIM_ATOMIC(atomicAnd, (old & value))
GP_SIM_ATOMIC(atomicXor, old ^ value)
GP_SIM_ATOMIC(atomicMin, value < old ? value : old)
GP_SIM_ATOMIC(atomicMax, value > old ? value : old)
GP_SIM_ATOMIC(atomicExch, value)
#undef GP_SIM_ATOMIC

template <class T> T atomicCAS(T *address, gp_sim::same<T> expected, gp_sim::same<T> value) {
  return gp_sim::atomically(address, [=](T old) { return old == expected ? value : old; });
}

#include "export.hpp"

// The stand-in driver's handle for a loop's condition is the address of its value.
extern "C" inline void cudaGraphSetConditional(unsigned long long handle, unsigned value) {
  *reinterpret_cast<unsigned *>(handle) = value;
}
