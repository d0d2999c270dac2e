// Views that make their items from the position alone.
#pragma once

#include <gpuprim/common/types.hpp>

namespace gpuprim {

template <class T> struct Range {
  using Item = T;
  u64 first, step;

  GP_INLINE T get(i64 i) const { return T(first + i * step); }
};

// Rounding may take the final step past `last`, which then stands in for it.
template <class T> struct FloatRange {
  using Item = T;
  f64 first, last, step;

  GP_INLINE T get(i64 i) const {
    const f64 item = first + f64(i) * step;
    return T(step > 0 ? lesser(item, last) : greater(item, last));
  }
};

// A bijection in which every input bit reaches every output bit: SplitMix64's finalizer.
GP_INLINE u64 scramble(u64 bits) {
  bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
  bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
  return bits ^ bits >> 31;
}

// The key enters twice, so that no seed's sequence is a shifted copy of another's.
GP_INLINE u64 random_bits(u64 seed, u64 i) {
  constexpr u64 golden = 0x9e3779b97f4a7c15;
  const u64 key = scramble(seed + golden);
  return scramble(scramble(i * golden + key) + scramble(key));
}

template <class T> GP_INLINE T uniform(u64 seed, u64 i) {
  const u64 bits = random_bits(seed, i);
  if constexpr (is_float<T>) {
    constexpr int precision = sizeof(T) == 8 ? 53 : sizeof(T) == 4 ? 24 : is_same<T, f16> ? 11 : 8;
    using Real = Arithmetic<T>;
    return T(Real(Bits<sizeof(Real)>(bits >> (64 - precision))) * (1 / Real(1ULL << precision)));
  } else {
    return T(bits >> (is_same<T, bool> ? 63 : 64 - 8 * sizeof(T)));
  }
}

template <class T> struct Random {
  using Item = T;
  u64 seed;

  GP_INLINE T get(i64 i) const { return uniform<T>(seed, i); }
};

// A Feistel network over the next power of two, applied until it lands below `length`.
template <class T> struct Shuffle {
  using Item = T;
  u64 seed, length, origin;

  GP_INLINE T get(i64 i) const {
    const int bits = 64 - leading_zeros((length - 1) | 63), low = bits / 2;
    const u64 all = (1ULL << bits) - 1, lows = (1ULL << low) - 1, key = random_bits(seed, length);
    u64 at = i;
    do {
      at = (at + key) & all; // the network alone gives only even permutations
      for (u64 round = 0; round < 8; round++) {
        const u64 mixed = (at >> low) ^ scramble(key + (round << 32) + (at & lows));
        at = (at & lows) << (bits - low) | (mixed & all >> low);
      }
    } while (at >= length);
    return T(at + origin);
  }
};

} // namespace gpuprim
