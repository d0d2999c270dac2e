// Relaxed atomics on any number type.
#pragma once

#include <gpuprim/common/types.hpp>

namespace gpuprim {

// Stores `desired` if `*at` holds the bits of `expected`. Gives what was there.
template <class T> GP_INLINE T compare_and_swap(T *at, T expected, T desired) {
  using Word = Bits<sizeof(T)>;
  Word old = from_bytes<Word>(&expected);
  const Word fresh = from_bytes<Word>(&desired);
#ifdef GP_CUDA
  if constexpr (sizeof(T) >= 4) {
    old = ::atomicCAS(reinterpret_cast<Word *>(at), old, fresh);
  } else { // the GPU swaps whole words
    const u32 byte = reinterpret_cast<u64>(at) % 4, shift = 8 * byte;
    u32 *word = reinterpret_cast<u32 *>(reinterpret_cast<u8 *>(at) - byte);
    u32 guess = 0, seen = u32(old) << shift;
    do {
      guess = seen;
      seen = ::atomicCAS(word, guess, guess ^ u32(old ^ fresh) << shift);
    } while (seen != guess && Word(seen >> shift) == old);
    old = Word(seen >> shift);
  }
#else
  __atomic_compare_exchange_n(reinterpret_cast<Word *>(at), &old, fresh, false, __ATOMIC_RELAXED,
                              __ATOMIC_RELAXED);
#endif
  return from_bytes<T>(&old);
}

template <class T, class Change> GP_INLINE T atomic_update(T *at, Change change) {
  using Word = Bits<sizeof(T)>;
  for (T guess{};;) {
    const T seen = compare_and_swap(at, guess, T(change(guess)));
    if (from_bytes<Word>(&seen) == from_bytes<Word>(&guess)) return seen;
    guess = seen;
  }
}

template <class T> GP_INLINE T atomic_add(T *at, T amount) {
#ifdef GP_CUDA
  using Word = Either<is_float<T>, T, Bits<sizeof(T)>>;
  if constexpr (sizeof(T) >= 4) return T(::atomicAdd(reinterpret_cast<Word *>(at), Word(amount)));
#else
  if constexpr (is_integer<T> && !is_same<T, bool>)
    return __atomic_fetch_add(at, amount, __ATOMIC_RELAXED);
#endif
  else
    return atomic_update(at, [&](T old) { return old + amount; });
}

} // namespace gpuprim
