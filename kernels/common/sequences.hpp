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

// The last item is `last` itself. Integers are rounded down, as NumPy's are.
template <class T> struct Linspace {
  using Item = T;
  f64 first, last, step;
  i64 steps;

  GP_INLINE T get(i64 i) const {
    const f64 item = i == 0 ? first : i == steps ? last : f64(i) * step + first;
    return convert<T>(is_integer<T> ? GP_BUILTIN(floor)(item) : item);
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

// A GPU's `cos` has a long path for large angles, which takes local memory.
template <class T> GP_INLINE T cosine_of_turns(T turns) {
#ifdef __CUDACC_RTC__
  return is_same<T, f32> ? T(::cospif(2 * f32(turns))) : T(::cospi(2 * f64(turns)));
#else
  const T angle = turns * T(6.283185307179586);
  return is_same<T, f32> ? T(__builtin_cosf(f32(angle))) : T(__builtin_cos(angle));
#endif
}

// By the Box-Muller transform. The radius takes more bits than the angle, for the tails' sake.
template <class T> GP_INLINE T random_normal(u64 seed, u64 i) {
  static_assert(is_float<T>, "random_normal gives floats");
  const u64 bits = random_bits(seed, i);
  if constexpr (is_same<T, f64>) {
    const f64 radius = GP_BUILTIN(sqrt)(-2 * GP_BUILTIN(log)(f64((bits >> 11) + 1) * 0x1p-53));
    return radius * cosine_of_turns(f64(scramble(bits) >> 11) * 0x1p-53);
  } else {
    const f32 radius = GP_BUILTIN(sqrtf)(-2 * GP_BUILTIN(logf)(f32((bits >> 24) + 1) * 0x1p-40F));
    return T(radius * cosine_of_turns(f32(u32(bits) & 0xffffff) * 0x1p-24F));
  }
}

template <class T> struct RandomNormal {
  using Item = T;
  u64 seed;

  GP_INLINE T get(i64 i) const { return random_normal<T>(seed, i); }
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
