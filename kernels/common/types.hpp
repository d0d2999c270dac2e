// The item types, what is known of them at compile time, and conversions between them.
#pragma once

#ifdef __CUDACC_RTC__
#define GP_INLINE __forceinline__
#define GP_ALWAYS_INLINE __forceinline__
#define GP_OUTLINE __noinline__
#define GP_BUILTIN(name) ::name
#else
#define GP_INLINE inline
#define GP_ALWAYS_INLINE __attribute__((always_inline)) inline
#define GP_OUTLINE
#define GP_BUILTIN(name) __builtin_##name
#endif

namespace gpuprim {

using i8 = signed char;
using i16 = short;
using i32 = int;
using i64 = long long;
using u8 = unsigned char;
using u16 = unsigned short;
using u32 = unsigned;
using u64 = unsigned long long;
using f32 = float;
using f64 = double;

template <class A, class B> constexpr bool is_same = false;
template <class A> constexpr bool is_same<A, A> = true;

template <bool first, class A, class B> struct Choice { using Type = A; };
template <class A, class B> struct Choice<false, A, B> { using Type = B; };
template <bool first, class A, class B> using Either = typename Choice<first, A, B>::Type;

template <bool holds> struct Only {};
template <> struct Only<true> { using Type = void; };

// The unsigned integer of a given size.
template <int bytes>
using Bits = Either<bytes == 1, u8, Either<bytes == 2, u16, Either<bytes == 4, u32, u64>>>;

// Whether a T holds one of the wrappers of opaque.hpp, and what is inside if it is one.
template <class T> constexpr bool is_opaque = sizeof(T) > 64 && !__is_trivially_copyable(T);
template <> inline constexpr bool is_opaque<void> = false;
template <class T> struct Unwrapped { using Type = T; };
template <class T> using Plain = typename Unwrapped<T>::Type;

// A call, so that the compiler cannot see through it.
GP_OUTLINE inline void copy_opaque(void *to, const void *from, u64 count) {
  u64 done = 0;
#ifdef __CUDACC_RTC__
  const u64 words = (u64(to) | u64(from)) % 4 == 0 ? count / 4 : 0;
#pragma unroll 4
  for (; done < 4 * words; done += 4)
    static_cast<u32 *>(to)[done / 4] = static_cast<const u32 *>(from)[done / 4];
#pragma unroll 1
#endif
  for (; done < count; done++) static_cast<u8 *>(to)[done] = static_cast<const u8 *>(from)[done];
}

template <class To, class From> GP_INLINE void copy_bytes(To *to, const From *from, u64 count) {
  if constexpr (is_opaque<To> || is_opaque<From>)
    copy_opaque(to, from, count);
  else
    GP_BUILTIN(memcpy)(static_cast<void *>(to), from, count);
}

template <class T, class From> GP_INLINE T from_bytes(const From *bytes) {
  T value;
  copy_bytes(&value, bytes, sizeof(T));
  return value;
}

template <class T> constexpr T lesser(T a, T b) { return b < a ? b : a; }
template <class T> constexpr T greater(T a, T b) { return a < b ? b : a; }
template <class T> constexpr T divide_up(T a, T b) { return (a + b - 1) / b; }

#ifdef __CUDACC_RTC__
GP_INLINE int count_ones(u32 bits) { return __popc(bits); }
GP_INLINE int count_ones(u64 bits) { return __popcll(bits); }
GP_INLINE int leading_zeros(u32 bits) { return __clz(bits); }
GP_INLINE int leading_zeros(u64 bits) { return __clzll(bits); }
#else
inline int count_ones(u32 bits) { return __builtin_popcount(bits); }
inline int count_ones(u64 bits) { return __builtin_popcountll(bits); }
inline int leading_zeros(u32 bits) { return bits ? __builtin_clz(bits) : 32; }
inline int leading_zeros(u64 bits) { return bits ? __builtin_clzll(bits) : 64; }
#endif

GP_INLINE int trailing_zeros(u32 bits) { return count_ones(~bits & (bits - 1)); }
GP_INLINE int trailing_zeros(u64 bits) { return count_ones(~bits & (bits - 1)); }

// A 16-bit float with `fraction` bits after the point. It is stored; arithmetic is done in f32.
template <int fraction> struct Half {
  u16 bits;

  Half() = default;
  template <class Number, class = decltype(f64(Number()))> Half(Number value) {
    if constexpr (is_same<Number, f32>)
      bits = rounded(value);
    else
      bits = rounded(to_odd(wide_to_odd(value)));
  }

  operator f32() const {
    u32 wide = u32(bits) << 16;
    if constexpr (!brain) {
      const u32 sign = wide & 0x80000000;
      wide = (bits & 0x7fff) << 13;
      const f32 scaled = from_bytes<f32>(&wide) * 0x1p112F;
      wide = sign | (wide >= 0x0f800000 ? wide | 0x7f800000 : from_bytes<u32>(&scaled));
    }
    return from_bytes<f32>(&wide);
  }

  Half &operator+=(f32 other) { return *this = *this + other; }
  Half &operator-=(f32 other) { return *this = *this - other; }
  Half &operator*=(f32 other) { return *this = *this * other; }
  Half &operator/=(f32 other) { return *this = *this / other; }

private:
  static constexpr bool brain = fraction == 7;

  // An inexact f32 is made odd, so that rounding it again is as good as rounding once.
  static f32 to_odd(f64 exact) {
    const f32 near = f32(exact);
    u32 word = from_bytes<u32>(&near);
    if (near != exact && exact == exact) word = (word - ((near > exact) == (exact > 0))) | 1;
    return from_bytes<f32>(&word);
  }

  // The same for an integer that an f64 cannot hold: its low bits are folded into one.
  template <class Number> static f64 wide_to_odd(Number exact) {
    if constexpr (is_same<Number, i64> || is_same<Number, u64> || is_same<Number, long> ||
                  is_same<Number, unsigned long>) {
      const bool is_wide = f64(exact) >= 0x1p53 || f64(exact) <= -0x1p53;
      if (is_wide && exact & 2047) exact = (exact & ~Number(2047)) | 2048;
    }
    return f64(exact);
  }

  static u16 rounded(f32 value) {
    constexpr int dropped = 23 - fraction;
    const u32 sign = from_bytes<u32>(&value) >> 16 & 0x8000;
    u32 size = from_bytes<u32>(&value) & 0x7fffffff;
    if (size > 0x7f800000) return sign | (brain ? 0x7fc0 : 0x7e00);
    if constexpr (!brain) {
      if (size >= 0x47800000) return sign | 0x7c00;
      if (size < 0x38800000) { // subnormal: adding a half leaves it rounded in the low bits
        const f32 sum = from_bytes<f32>(&size) + 0.5F;
        return sign | (from_bytes<u32>(&sum) - 0x3f000000);
      }
      size -= 112 << 23;
    }
    return sign | (size + (1 << (dropped - 1)) - 1 + (size >> dropped & 1)) >> dropped;
  }
};
using f16 = Half<10>;
using bf16 = Half<7>;

template <class A, class B> struct Pair {
  A first;
  B second;
};

template <class T> constexpr bool is_half = is_same<T, f16> || is_same<T, bf16>;
template <class T> constexpr bool is_float = is_same<T, f32> || is_same<T, f64> || is_half<T>;
template <class T> constexpr bool is_struct = __is_class(T) && !is_half<T>;
template <class T> constexpr bool is_integer = !is_float<T> && !is_struct<T>; // bool too
template <class T> constexpr bool is_signed = T(-1) < T(0);

template <class T, class = void> constexpr bool has_bools = is_same<T, bool>;
template <class T> constexpr bool has_bools<T, typename T::gp_has_bools> = true;

// Calls `visit` on the byte of each bool in an item.
template <class T, class Visit> GP_INLINE void for_bools(T &item, Visit visit) {
  if constexpr (is_same<T, bool>)
    visit(reinterpret_cast<u8 &>(item));
  else if constexpr (has_bools<Plain<T>>)
    static_cast<Plain<T> &>(item).gp_for_bools(visit);
}

template <class T, u64 count, class Visit>
GP_INLINE void for_bools(T (&items)[count], Visit visit) {
  if constexpr (has_bools<Plain<T>>)
    for (T &item : items) for_bools(item, visit);
}

// The type in which operators see a T.
template <class T> using Arithmetic = Either<is_half<T>, f32, Plain<T>>;

template <class T> constexpr T highest = T(~0ULL >> (64 - 8 * sizeof(T) + is_signed<T>));
template <class T> constexpr T lowest = is_signed<T> ? T(~0ULL << (8 * sizeof(T) - 1)) : T(0);

// Of the vectors of vectors.hpp. Any other type has none, and stands for its own components.
template <class T> struct Components {
  using Type = T;
  static constexpr int count = 0;
};
template <class T> using Component = typename Components<T>::Type;
template <class T> constexpr int components = Components<T>::count;

template <class T> GP_INLINE Component<T> component(const T &x, int k) {
  if constexpr (components<T> == 0)
    return x;
  else
    return reinterpret_cast<const Component<T> *>(&x)[k];
}

// As in C++, except that a float becomes an integer by saturating, and NaN becomes 0.
template <class To, class From> GP_INLINE To convert(const From &from) {
  if constexpr (components < To >> 0) {
    static_assert(!is_struct<From> || components<From> == components<To>,
                  "only a number, or a vector of as many components, converts to a vector");
    Component<To> parts[components<To>];
#pragma unroll
    for (int k = 0; k < components<To>; k++) parts[k] = convert<Component<To>>(component(from, k));
    return from_bytes<To>(parts);
  } else if constexpr (is_float<From> && is_integer<To> && !is_same<To, bool>) {
    using Real = Arithmetic<From>;
    const Real value = from;
    if (value >= Real(highest<To>)) return highest<To>;
    if (value <= Real(lowest<To>)) return lowest<To>;
    return value == value ? To(value) : To(0);
  } else {
    return static_cast<To>(from);
  }
}

// Whether a comparison is cheap, and safe on any bytes: then it beats a branch around it.
template <class Less> constexpr bool is_harmless = false;

// A value that may be missing, for folds that have no identity to start from.
template <class T> struct Maybe {
  T value;
  bool present;

  template <class Op> GP_INLINE T then(const T &later, const Op &op) const {
    return present ? op(value, later) : later;
  }
  template <class Op> GP_INLINE void append(const T &later, const Op &op) {
    value = then(later, op);
    present = true;
  }
};

} // namespace gpuprim
