// Guessing where a key belongs among others, from their bounds alone.
#pragma once

#include <gpuprim/common/order.hpp>
#include <gpuprim/tile/lanes.cuh>

namespace gpuprim {

// Of some keys' ordered bits.
template <class Word> struct Spread {
  Word low, high;
  Word varying; // the bits in which any differs from the first

  GP_INLINE int shared_low_bits() const { return varying ? trailing_zeros(varying) : 0; }
};

template <class Word> GP_INLINE Spread<Word> widen(Spread<Word> a, Spread<Word> b) {
  return {lesser(a.low, b.low), greater(a.high, b.high), a.varying | b.varying};
}

// All lanes get that of all.
template <class Word> GP_INLINE Spread<Word> warp_spread(Spread<Word> own) {
#if __CUDA_ARCH__ >= 800
  if constexpr (sizeof(Word) == 4)
    return {__reduce_min_sync(all_lanes, own.low), __reduce_max_sync(all_lanes, own.high),
            __reduce_or_sync(all_lanes, own.varying)};
  else
#endif
    return shuffle(warp_reduce(own, widen<Word>), 0);
}

// Each suits keys that crowd more toward their low end than the one before does.
enum Spacing { even_in_value, even_in_bits, even_in_logarithm };

// Its guess never falls as the key rises, however it is rounded.
template <class Key> class Interpolation {
public:
  using Word = OrderedBits<Key>;
  using Real = Either<sizeof(Key) == 8, f64, f32>;
  static constexpr bool has_exponent = is_same<Key, Real>;

  // Within a binade or two, a float's bits are as even as its value. And only they spread ties,
  // which matters if few keys are possible.
  static GP_INLINE int likeliest(const Spread<Word> &spread) {
    const Real width = value_of(spread.high) - value_of(spread.low);
    const bool is_wide = (spread.high - spread.low) >> (sizeof(Key) == 8 ? 53 : 24);
    const bool has_few_steps = (spread.high - spread.low) >> spread.shared_low_bits() < 32;
    return has_exponent && is_wide && !has_few_steps && width > Real(0x1p-100) &&
                   width < Real(0x1p100)
               ? even_in_value
               : even_in_bits;
  }

  GP_INLINE Interpolation(const Spread<Word> &spread, int spacing)
      : low(spread.low), shift(spread.shared_low_bits()), spacing(spacing),
        factor(1 / above_low(spread.high, 1)) {}

  // Which of some equal parts. `tie` is from 0 to under 1, and spreads equal keys over the gap
  // before the next possible one.
  GP_INLINE u32 part_of(Word bits, f32 tie, int parts) const {
    // Adding 2^23 leaves a whole number in a float's low bits, which is quicker than converting it.
    const f32 part = GP_BUILTIN(fmaf)(above_low(bits, tie), factor * (f32(parts) - 0.75F), 0x1p23F);
    return u16(from_bytes<u32>(&part));
  }

private:
  Word low;
  int shift, spacing;
  f32 factor;

  static GP_INLINE Real value_of(Word bits) {
    constexpr Word sign = Word(1) << (8 * sizeof(Word) - 1);
    bits = bits & sign ? bits ^ sign : ~bits;
    return from_bytes<Real>(&bits);
  }

  GP_INLINE f32 above_low(Word bits, f32 tie) const {
    if (has_exponent && spacing == even_in_value) return f32(value_of(bits) - value_of(low));
    const f32 steps = f32((bits - low) >> shift) + tie;
    if (spacing != even_in_logarithm) return steps;
    constexpr u32 bits_of_one = 0x3f800000;
    const f32 from_one = steps + 1; // whose bits are nearly its logarithm
    return f32(from_bytes<u32>(&from_one) - bits_of_one);
  }
};

} // namespace gpuprim
