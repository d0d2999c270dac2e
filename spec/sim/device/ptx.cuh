// Takes the place of <gpuprim/ptx.cuh>, the one header with inline PTX.
#pragma once

#include <gpuprim/ptx_options.cuh>

namespace gpuprim::access {

// Other threads run before an atomic access, and between the 8-byte parts of a wider one.
inline void move_global(void *to, const void *from, const void *global, unsigned bytes,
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

template <u32 options, class T> T load(const T *from) {
  u64 words[4];
  move_global(words, from, from, sizeof(T), options & ordering);
  return from_bytes<T>(words);
}

template <u32 options, class T> void store(T *to, const T &value) {
  move_global(to, &value, to, sizeof(T), options & ordering);
}

template <u32> void fence() { gp_sim::machine->pause(false); }

template <u32, Update update, class T> T atomic(T *at, T value, T expected) {
  return gp_sim::atomically(at, [&](T old) -> T {
    if constexpr (update == Update::add) return old + value;
    if constexpr (update == Update::min) return lesser(old, value);
    if constexpr (update == Update::max) return greater(old, value);
    if constexpr (update == Update::bit_and) return old & value;
    if constexpr (update == Update::bit_or) return old | value;
    if constexpr (update == Update::bit_xor) return old ^ value;
    using Word = Bits<sizeof(T)>;
    const bool matches = from_bytes<Word>(&old) == from_bytes<Word>(&expected);
    return update == Update::exchange || matches ? value : old;
  });
}

} // namespace gpuprim::access

namespace gpuprim {

template <int bits> u32 match_digit(u32 digit) {
  return __match_any_sync(~0u, digit & ((1ull << bits) - 1));
}

inline void store_tagged(u64 *to, u32 first, u32 second, u32 tag) {
  const u32 words[] = {first, tag, second, tag};
  access::move_global(to, words, to, sizeof words, true);
}

inline bool load_tagged(const u64 *from, u32 &first, u32 &second, u32 tag) {
  u32 words[4];
  access::move_global(words, from, from, sizeof words, true);
  first = words[0], second = words[2];
  return words[1] == tag && words[3] == tag;
}

template <class Word> void copy_async(Word *to, const Word *from) {
  gp_sim::check_aligned(to, sizeof(Word));
  access::move_global(to, from, from, sizeof(Word), false);
}

inline void await_copies() {}
inline int fresh_thread_index() { return int(threadIdx.x); }
inline void keep_packed(u32 &) {}
inline void prefetch(const void *) {}

template <int least, int most> __forceinline__ void require_threads() {
  gp_sim::leave_note<gp_sim::Note::threads, least << 11 | most>();
}

} // namespace gpuprim

namespace gpuprim {

inline void await_earlier_kernel() {}

} // namespace gpuprim

namespace gpuprim::ptx {

template <class T> T &dynamic_shared() {
  return *reinterpret_cast<T *>(gp_sim::machine->dynamic_shared);
}

} // namespace gpuprim::ptx
