// The built-in order: NaN is the largest value and equals itself, and -0.0 equals 0.0.
#pragma once

#include <gpuprim/common/types.hpp>

namespace gpuprim {

template <class T> GP_INLINE bool is_nan(T value) {
  return Arithmetic<T>(value) != Arithmetic<T>(value);
}

// Exact for any two number types, where C++ would round one or reinterpret its sign.
template <class A, class B> GP_INLINE bool is_below(A a, B b) {
  if constexpr (is_float<A> && is_float<B>) {
    return Arithmetic<A>(a) < Arithmetic<B>(b);
  } else if constexpr (is_float<A>) {
    return f64(a) < f64(b) || (f64(a) == f64(b) && convert<B>(a) < b);
  } else if constexpr (is_float<B>) {
    if (f64(a) != f64(b)) return f64(a) < f64(b);
    return a < convert<A>(b) || (sizeof(A) == 8 && f64(b) == f64(highest<A>));
  } else if constexpr (is_signed<A> == is_signed<B>) {
    return a < b;
  } else if constexpr (is_signed<A>) {
    return a < 0 || u64(a) < u64(b);
  } else {
    return b > 0 && u64(a) < u64(b);
  }
}

template <class A, class B> GP_INLINE bool precedes(A a, B b) {
  if constexpr (is_same<A, B>)
    return !is_nan(a) & !(Arithmetic<B>(b) <= Arithmetic<A>(a));
  else
    return is_below(a, b) || (is_nan(b) && !is_nan(a));
}

// Structs compare by field, so that padding never counts.
template <class T> GP_INLINE bool equals(const T &a, const T &b) {
  if constexpr (components < T >> 0) {
    bool all = true;
    for (int k = 0; k < components<T>; k++) all &= equals(component(a, k), component(b, k));
    return all;
  } else if constexpr (is_struct<T>) {
    return a.gp_equals(b);
  } else {
    return (Arithmetic<T>(a) == Arithmetic<T>(b)) | (is_nan(a) & is_nan(b));
  }
}

template <class T, u64 count> GP_INLINE bool equals(const T (&a)[count], const T (&b)[count]) {
  bool all = true;
  for (u64 k = 0; k < count; k++) all &= equals(a[k], b[k]);
  return all;
}

// Negative if `a` comes first, and positive if `b` does. The first field that differs decides.
template <class T> GP_INLINE int order_of(const T &a, const T &b) {
  if constexpr (components < T >> 0) {
    int order = 0;
    for (int k = 0; k < components<T>; k++)
      order = order ? order : order_of(component(a, k), component(b, k));
    return order;
  } else if constexpr (is_struct<T>) {
    return a.gp_order(b);
  } else {
    return precedes(b, a) - precedes(a, b);
  }
}

template <class T, u64 count> GP_INLINE int order_of(const T (&a)[count], const T (&b)[count]) {
  int order = 0;
#pragma unroll(count <= 32 ? count : 1)
  for (u64 k = 0; k < count; k++) order = order ? order : order_of(a[k], b[k]);
  return order;
}

// The columns of a list in `by`.
template <class A, class B> GP_INLINE int order_of(const Pair<A, B> &a, const Pair<A, B> &b) {
  const int order = order_of(a.first, b.first);
  return order ? order : order_of(a.second, b.second);
}

template <class T> using OrderedBits = Either<sizeof(T) == 8, u64, u32>;

// An unsigned number, no wider than the key, that sorts as the key does.
template <class T> GP_INLINE OrderedBits<T> ordered_bits(T key) {
  constexpr OrderedBits<T> sign = OrderedBits<T>(1) << (8 * sizeof(T) - 1), all = sign | (sign - 1);
  [[maybe_unused]] const OrderedBits<T> bits = from_bytes<Bits<sizeof(T)>>(&key);
#ifdef __CUDACC_RTC__
  if constexpr (is_same<T, f32>) { // a GPU's sum has one zero, and one NaN: the largest word
    const i32 word = __float_as_int(__fadd_rn(key, 0));
    return word ^ (word >> 31 | sign);
  } else
#endif
      if constexpr (is_float<T>) {
    // Negating the magnitude, where flipping its bits would do, brings the zeros together.
#ifdef __CUDACC_RTC__
    return is_nan(key) ? all : bits & sign ? (0 - bits) & all : bits | sign;
#else // a CPU's compiler might branch on the sign, which is often random
    const OrderedBits<T> negative = 0 - (bits >> (8 * sizeof(T) - 1));
    return is_nan(key) ? all : (((bits & ~sign) ^ negative) - negative + sign) & all;
#endif
  } else {
    return is_signed<T> ? bits ^ sign : bits;
  }
}

// The ordered bits that a radix sort's request goes by: a lower result comes first.
template <class Key> struct KeyOrder {
  using Word = OrderedBits<Key>;
  Word flip, mask;

  template <class Request>
  GP_INLINE explicit KeyOrder(const Request &request)
      : flip(request.descending ? ~Word(0) : 0),
        mask(bits_below(request.high_bit) & ~bits_below(request.low_bit)) {}

  GP_INLINE Word operator()(Key key) const { return (ordered_bits(key) ^ flip) & mask; }

private:
  static GP_INLINE Word bits_below(i64 bit) { return Word(bit < 64 ? (1ULL << bit) - 1 : ~0ULL); }
};

// Some neighbouring bits of a key's rank. `flip` is all ones to sort downward.
struct Digit {
  u32 shift, mask, flip;

  template <class T> GP_INLINE u32 operator()(T key) const {
    return (u32(ordered_bits(key) >> shift) ^ flip) & mask;
  }
};

} // namespace gpuprim
