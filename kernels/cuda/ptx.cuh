// Global memory access with the ordering or cache policy spelled out. All inline PTX is here.
#pragma once

#include <gpuprim/common/types.hpp>

namespace gpuprim::ptx {

// How a load or store treats the caches and other threads.
enum class Access {
  streaming,      // evicted first
  kept,           // evicted last
  readonly,       // loads only: the data does not change while the kernel runs
  relaxed_device, // atomic in units of up to 8 bytes, among all threads of the device
  relaxed_system, // stores only: the same, and the host sees it
  release_system, // stores only: this thread's earlier writes reach the host first
};

enum class Scope { device, system };

// One instruction in each width. `words` is the value, padded to two 64-bit registers.
#define GP_LOAD(instruction)                                                                       \
  if constexpr (sizeof(T) == 1)                                                                    \
    asm volatile(instruction ".u8 %0, [%1];" : "=l"(words[0]) : "l"(from) : "memory");             \
  else if constexpr (sizeof(T) == 2)                                                               \
    asm volatile(instruction ".u16 %0, [%1];" : "=l"(words[0]) : "l"(from) : "memory");            \
  else if constexpr (sizeof(T) == 4)                                                               \
    asm volatile(instruction ".b32 %0, [%1];" : "=r"(narrow) : "l"(from) : "memory");              \
  else if constexpr (sizeof(T) == 8)                                                               \
    asm volatile(instruction ".b64 %0, [%1];" : "=l"(words[0]) : "l"(from) : "memory");            \
  else                                                                                             \
    asm volatile(instruction ".v2.b64 {%0, %1}, [%2];"                                             \
                 : "=l"(words[0]), "=l"(words[1])                                                  \
                 : "l"(from)                                                                       \
                 : "memory")

#define GP_STORE(instruction)                                                                      \
  if constexpr (sizeof(T) == 1)                                                                    \
    asm volatile(instruction ".u8 [%0], %1;" ::"l"(to), "r"(u32(words[0])) : "memory");            \
  else if constexpr (sizeof(T) == 2)                                                               \
    asm volatile(instruction ".u16 [%0], %1;" ::"l"(to), "r"(u32(words[0])) : "memory");           \
  else if constexpr (sizeof(T) == 4)                                                               \
    asm volatile(instruction ".b32 [%0], %1;" ::"l"(to), "r"(u32(words[0])) : "memory");           \
  else if constexpr (sizeof(T) == 8)                                                               \
    asm volatile(instruction ".b64 [%0], %1;" ::"l"(to), "l"(words[0]) : "memory");                \
  else                                                                                             \
    asm volatile(instruction ".v2.b64 [%0], {%1, %2};" ::"l"(to), "l"(words[0]), "l"(words[1])     \
                 : "memory")

// T is 1, 2, 4, 8 or 16 bytes, in global memory, and aligned to its size.
template <Access access, class T> GP_INLINE T load(const T *from) {
  static_assert(access <= Access::relaxed_device, "this access is for stores");
  u64 words[2] = {};
  u32 narrow = 0;
  if constexpr (access == Access::streaming) {
    GP_LOAD("ld.global.cs");
  } else if constexpr (access == Access::kept) {
    GP_LOAD("ld.global.L1::evict_last");
  } else if constexpr (access == Access::readonly) {
    GP_LOAD("ld.global.nc");
  } else {
    GP_LOAD("ld.relaxed.gpu.global");
  }
  if constexpr (sizeof(T) == 4)
    return from_bytes<T>(&narrow);
  else
    return from_bytes<T>(words);
}

template <Access access, class T> GP_INLINE void store(T *to, const T &value) {
  static_assert(access != Access::readonly, "a store cannot be read-only");
  u64 words[2] = {};
  copy_bytes(words, &value, sizeof(T));
  if constexpr (access == Access::streaming) {
    GP_STORE("st.global.cs");
  } else if constexpr (access == Access::kept) {
    GP_STORE("st.global.L1::evict_last");
  } else if constexpr (access == Access::relaxed_system) {
    GP_STORE("st.relaxed.sys.global");
  } else if constexpr (access == Access::release_system) {
    GP_STORE("st.release.sys.global");
  } else {
    GP_STORE("st.relaxed.gpu.global");
  }
}

#undef GP_LOAD
#undef GP_STORE

// Acquires and releases: with a relaxed atomic between two of them, it passes data between blocks.
template <Scope scope> GP_INLINE void fence() {
  if constexpr (scope == Scope::device)
    asm volatile("fence.acq_rel.gpu;" ::: "memory");
  else
    asm volatile("fence.acq_rel.sys;" ::: "memory");
}

GP_INLINE u32 match_bit(u32 digit, int bit) {
  u32 alike;
  asm volatile("{ .reg .pred set; and.b32 %0, %1, %2; setp.ne.u32 set, %0, 0;"
               "  vote.sync.ballot.b32 %0, set, 0xffffffff; @!set not.b32 %0, %0; }"
               : "=r"(alike)
               : "r"(digit), "r"(1U << bit));
  return alike;
}

// The lanes of the warp whose `digit` equals this lane's. Every lane must call it.
template <int bits> GP_INLINE u32 match_digit(u32 digit) {
  static_assert(bits % 2 == 0, "one three-way AND takes two bits");
  u32 peers = ~0U;
#pragma unroll
  for (int bit = 0; bit < bits; bit += 2)
    asm("lop3.b32 %0, %0, %1, %2, 0x80;"
        : "+r"(peers)
        : "r"(match_bit(digit, bit)), "r"(match_bit(digit, bit + 1)));
  return peers;
}

// The launch's dynamic shared memory.
template <class T> GP_INLINE T &dynamic_shared() {
  extern __shared__ __align__(16) unsigned char gp_dynamic_shared[];
  return *reinterpret_cast<T *>(gp_dynamic_shared);
}

} // namespace gpuprim::ptx
