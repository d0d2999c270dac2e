// Exact sums of floats, in a fixed-point number wide enough for any of them: Kulisch's accumulator.
// Integers add up the same in any order, so the total is the same on every device.
#pragma once

#include <gpuprim/common/vectors.hpp>
#include <gpuprim/common/views.hpp>

namespace gpuprim {

// An accumulator for a Real is `digits` words of two's complement, lowest first, in units of its
// smallest denormal. A word of flags follows. The struct of a vector's holds one for each
// component.
template <class Real> struct Accumulator {
  static constexpr bool is_wide = sizeof(Real) == 8;
  static constexpr int words = is_wide ? GP_EXACT_F64_WORDS : GP_EXACT_F32_WORDS,
                       digits = words - 1;
  static constexpr int fraction = is_wide ? 52 : 23, unit = is_wide ? -1074 : -149;
  static constexpr u32 special = is_wide ? 0x7ff : 0xff;
  static constexpr int unrolled = is_wide ? 1 : words; // a wide one stays in memory
  enum : u32 { above = 1, below = 2, nan = above | below };

  // A float, as a signed whole number times 2^(unit + place).
  struct Term {
    i64 mantissa;
    int place;
    u32 flags;

    GP_INLINE explicit Term(Real x) {
      const auto bits = from_bytes<Bits<sizeof x>>(&x);
      const u32 exponent = u32(bits >> fraction) & special;
      const bool is_negative = bits >> (8 * sizeof x - 1);
      using Signed = Either<is_wide, i64, i32>;
      const Signed stored = bits & ((Signed(1) << fraction) - 1);
      const Signed size = stored | Signed(exponent > 0) << fraction;
      mantissa = is_negative ? -size : size; // once a flag is set, the digits do not matter
      place = greater<int>(exponent, 1) - 1;
      flags = exponent != special ? 0 : stored ? nan : is_negative ? below : above;
    }
  };

  static GP_INLINE void set(u32 *to, Real x) {
    const Term term(x);
    const int first = term.place / 32, shift = term.place % 32;
    const u64 low = u64(term.mantissa) << shift;
    const u32 high = u32(term.mantissa >> 32 >> (32 - shift)), sign = u32(term.mantissa >> 63);
#pragma unroll unrolled
    for (int k = 0; k < digits; k++)
      to[k] = k < first                   ? 0
              : k == first                ? u32(low)
              : k == first + 1            ? u32(low >> 32)
              : is_wide && k == first + 2 ? high
                                          : sign;
    to[digits] = term.flags;
  }

  static GP_INLINE void add(u32 *to, const u32 *a, const u32 *b) {
    u64 carry = 0;
#pragma unroll unrolled
    for (int k = 0; k < digits; k++) {
      carry += u64(a[k]) + b[k];
      to[k] = u32(carry);
      carry >>= 32;
    }
    to[digits] = a[digits] | b[digits];
  }

  // Digits with room to spare, so that GP_EXACT_GROUP terms can be added with no carries.
  struct Unnormalised {
    i64 limbs[digits] = {};
    u32 flags = 0;

    template <int count> GP_INLINE void add(const Real (&xs)[count]) {
      int firsts[count];
      u64 lows[count];
#pragma unroll
      for (int j = 0; j < count; j++) {
        const Term term(xs[j]);
        const int first = firsts[j] = term.place / 32, shift = term.place % 32;
        const u64 low = lows[j] = u64(term.mantissa) << shift;
        flags |= term.flags;
        if constexpr (is_wide) {
          limbs[first] += u32(low);
          limbs[first + 1] += u32(low >> 32);
          limbs[first + 2] += term.mantissa >> 32 >> (32 - shift);
        }
      }
      if constexpr (!is_wide) add_narrow(firsts, lows);
    }

    template <int count>
    GP_INLINE void add_narrow(const int (&firsts)[count], const u64 (&terms)[count]) {
#ifdef GP_CUDA // Registers cannot be indexed, but the terms mostly fall in one or two limbs.
      u32 used = 0;
#pragma unroll
      for (int j = 0; j < count; j++) used |= 1U << firsts[j];
#pragma unroll
      for (int k = 0; k <= special / 32; k++) {
        if (!(used >> k & 1)) continue;
        u64 sum = 0;
#pragma unroll
        for (int j = 0; j < count; j++)
          if (k == firsts[j]) sum += terms[j];
        limbs[k] += i64(sum);
      }
#else
      for (int j = 0; j < count; j++) limbs[firsts[j]] += i64(terms[j]);
#endif
    }

    GP_INLINE void normalise(u32 *to) const {
      i64 carry = 0;
#pragma unroll unrolled
      for (int k = 0; k < digits; k++) {
        carry += limbs[k];
        to[k] = u32(carry);
        carry >>= 32;
      }
      to[digits] = flags;
    }
  };

  static GP_INLINE f64 power_of_two(int exponent) {
    const u64 bits = u64(1023 + exponent) << 52;
    return from_bytes<f64>(&bits);
  }

  template <class To> static GP_INLINE To rounded(const u32 *from) {
    // The highest three digits of the magnitude, and whether any below them is set.
    const u32 sign = i32(from[digits - 1]) >> 31;
    u32 top = 0, second = 0, third = 0, rest = 0, last = 0, earlier = 0, all_earlier = 0;
    int top_at = 0;
    u64 carry = sign & 1;
#pragma unroll unrolled
    for (int k = 0; k < digits; k++) {
      carry += from[k] ^ sign;
      const u32 digit = u32(carry);
      carry >>= 32;
      if (digit) top = digit, second = last, third = earlier, rest = all_earlier, top_at = k;
      all_earlier |= earlier;
      earlier = last;
      last = digit;
    }

    // What lies below the kept bits goes into the lowest of them. That is rounding to odd, after
    // which one more rounding is as good as the only one.
    const int shift = leading_zeros(top) % 32;
    const u64 tail = u64(third) << shift;
    u64 head = (u64(top) << 32 | second) << shift | tail >> 32 | (u32(tail) || rest);
    if (!is_same<To, f64> && head & 2047) head = (head & ~2047ULL) | 2048;
    const int exponent = unit + 32 * (top_at - 1) - shift;
    const f64 size = f64(head) * power_of_two(exponent / 2) * power_of_two(exponent - exponent / 2);

    const u32 flags = from[digits];
    const u64 infinity = 0x7ffULL << 52, bits = flags == nan     ? infinity | 1ULL << 51
                                                : flags == below ? infinity | 1ULL << 63
                                                                 : infinity;
    if constexpr (is_same<To, f32>) // devices differ in the NaN that a conversion gives
      if (flags == nan) return from_bytes<f32>(&static_cast<const u32 &>(0x7fc00000U));
    return To(flags ? from_bytes<f64>(&bits) : sign ? -size : size);
  }
};

// Each of these takes the size of the Real as its constant.
template <int bytes> using AccumulatorOf = Accumulator<Either<bytes == 8, f64, f32>>;
template <class T, int bytes>
constexpr int accumulators_in = sizeof(T) / 4 / AccumulatorOf<bytes>::words;

template <int bytes, class T> GP_INLINE auto *accumulator_at(T &sum, int k) {
  using Word = Either<is_same<T, const T>, const u32, u32>;
  return reinterpret_cast<Word *>(&sum) + k * AccumulatorOf<bytes>::words;
}

template <class T, int bytes> struct alignas(8) ExactOf {
  template <class Item> GP_INLINE T operator()(const Item &x, i64) const {
    T sum;
#pragma unroll
    for (int k = 0; k < accumulators_in<T, bytes>; k++)
      AccumulatorOf<bytes>::set(accumulator_at<bytes>(sum, k), component(x, k));
    return sum;
  }
};

template <class T, int bytes> struct alignas(8) ExactSum {
  GP_INLINE T operator()(const T &a, const T &b) const {
    T sum;
#pragma unroll
    for (int k = 0; k < accumulators_in<T, bytes>; k++)
      AccumulatorOf<bytes>::add(accumulator_at<bytes>(sum, k), accumulator_at<bytes>(a, k),
                                accumulator_at<bytes>(b, k));
    return sum;
  }
};

template <class T, int bytes> struct alignas(8) Rounded {
  template <class Sum> GP_INLINE T operator()(const Sum &sum, i64) const {
    Component<T> results[accumulators_in<Sum, bytes>];
#pragma unroll
    for (int k = 0; k < accumulators_in<Sum, bytes>; k++)
      results[k] =
          AccumulatorOf<bytes>::template rounded<Component<T>>(accumulator_at<bytes>(sum, k));
    return from_bytes<T>(results);
  }
};

// Each item is the sum of a group of `size` of the view's, `stride` apart, which spares most of the
// wide additions.
template <class T, class View, class ViewLength, int bytes, int size, int stride>
struct ExactParts {
  using Item = T;
  View view;
  ViewLength length;

  GP_INLINE T get(i64 group) const {
    constexpr int batch = 8, count = accumulators_in<T, bytes>;
    static_assert(size <= GP_EXACT_GROUP && size % batch == 0);
    const i64 first = group / stride * stride * size + group % stride;
    const i64 all = length.get(), end = lesser<i64>(first + stride * size, all);
    typename AccumulatorOf<bytes>::Unnormalised sums[count];
#pragma unroll 1
    for (i64 i = first; i < end; i += stride * batch) {
      const Spaced<stride> layout{int(end - 1 - i)};
      ItemOf<View> items[batch];
      if (stride == 1 && i + batch + 16 <= all)
        load_vector(view, i, items, Unaligned{});
      else
        load_vector(view, i, items, layout);
#pragma unroll
      for (int k = 0; k < count; k++) {
        Either<bytes == 8, f64, f32> terms[batch];
#pragma unroll
        for (int row = 0; row < batch; row++)
          terms[row] =
              layout.has(row) ? Arithmetic<Component<ItemOf<View>>>(component(items[row], k)) : 0;
        sums[k].add(terms);
      }
    }
    T sum;
#pragma unroll
    for (int k = 0; k < count; k++) sums[k].normalise(accumulator_at<bytes>(sum, k));
    return sum;
  }
};

// For a reduction, where the stride keeps a warp's loads coalesced.
template <class T, class View, class ViewLength, int bytes>
using ExactGroups = ExactParts<T, View, ViewLength, bytes, GP_EXACT_GROUP, GP_EXACT_STRIDE>;
// For a scan.
template <class T, class View, class ViewLength, int bytes>
using ExactStretches = ExactParts<T, View, ViewLength, bytes, GP_EXACT_STRETCH, 1>;

// Scans one stretch, from the sum of all before it. So the accumulator stays with one thread.
template <class, class In, class InLength, class Add, class Starts, class Out, int exclusive>
struct ScanStretch {
  In in;
  InLength length;
  Add add;
  Starts starts;
  Out out;
  i64 aligned; // both `in` and `out` are

  using Sum = ItemOf<Starts>;

  GP_INLINE void operator()(i64 stretch) const {
    // Threads are a stretch apart, so each access should move several items. Only the sums of an
    // f32 are small enough to hold several in registers.
    constexpr int width = sizeof(Sum) == 4 * GP_EXACT_F32_WORDS ? 4 : 1;
    i64 i = stretch * GP_EXACT_STRETCH;
    const i64 end = lesser<i64>(i + GP_EXACT_STRETCH, length.get());
    Sum total = starts.get(stretch);
    if constexpr (width > 1) {
#pragma unroll 1
      for (; aligned && i + width <= end; i += width) scan<width>(total, i, Aligned{});
    }
#pragma unroll 1
    for (; i < end; i++) scan<1>(total, i, Spaced<1>{});
  }

  template <int width, class Layout> GP_INLINE void scan(Sum &total, i64 i, Layout layout) const {
    Sum sums[width];
    load_vector(in, i, sums, layout);
#pragma unroll
    for (int k = 0; k < width; k++) {
      const Sum through = add(total, sums[k]);
      sums[k] = exclusive ? total : through;
      total = through;
    }
    store_vector(out, i, sums, layout);
  }
};

} // namespace gpuprim
