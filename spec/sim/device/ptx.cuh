// Takes the place of <gpuprim/ptx.cuh>, the one header with inline PTX.
#pragma once

#include <gpuprim/common/types.hpp>

namespace gpuprim::ptx {

enum class Access { streaming, kept, readonly, relaxed_device, relaxed_system, release_system };
enum class Scope { device, system };

// Other threads run before an atomic access, and between the halves of one of 16 bytes.
inline void access_global(void *to, const void *from, const void *global, unsigned bytes,
                          bool atomic) {
  gp_sim::check_aligned(global, bytes);
  if (gp_sim::is_shared(global))
    gp_sim::machine->fault(gp_sim::invalid_address_space, "a global access to shared memory");
  unsigned step = atomic && bytes > 8 ? 8 : bytes;
  for (unsigned done = 0; done < bytes; done += step) {
    if (atomic) gp_sim::machine->pause(global == from);
    __builtin_memcpy(static_cast<char *>(to) + done, static_cast<const char *>(from) + done, step);
  }
}

template <class T> constexpr bool is_word = sizeof(T) <= 16 && (sizeof(T) & (sizeof(T) - 1)) == 0;

template <Access access, class T> T load(const T *from) {
  static_assert(is_word<T> && access <= Access::relaxed_device);
  u64 words[2];
  access_global(words, from, from, sizeof(T), access == Access::relaxed_device);
  return from_bytes<T>(words);
}

template <Access access, class T> void store(T *to, const T &value) {
  static_assert(is_word<T> && access != Access::readonly);
  access_global(to, &value, to, sizeof(T), access >= Access::relaxed_device);
}

template <Scope> void fence() { gp_sim::machine->pause(false); }

template <int bits> u32 match_digit(u32 digit) {
  return __match_any_sync(~0u, digit & ((1ull << bits) - 1));
}

template <class T> T &dynamic_shared() {
  return *reinterpret_cast<T *>(gp_sim::machine->dynamic_shared);
}

} // namespace gpuprim::ptx
