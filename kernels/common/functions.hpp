// The functions that operator source can call. Source that calls none compiles sooner without them.
#pragma once

#include <gpuprim/common/order.hpp>
#include <gpuprim/common/pow.hpp>
#include <gpuprim/common/sequences.hpp>
#include <gpuprim/common/user.hpp>

namespace gpuprim {

// A type that holds the smaller (or larger) of an A and a B, whatever their signs.
template <class A, class B, bool larger> auto common_value() {
  if constexpr (is_same<A, B>)
    return Arithmetic<A>();
  else if constexpr (is_float<A> || is_float<B>)
    return Arithmetic<A>() + Arithmetic<B>();
  else if constexpr (is_signed<A> == is_signed<B> || is_signed<decltype(A() + B())>)
    return A() + B();
  else
    return Either<larger, decltype(A() + B()), Either<is_signed<A>, A, B>>();
}
template <class A, class B, bool larger> using Common = decltype(common_value<A, B, larger>());

// Math on f32 stays in f32; on anything else it is done in f64.
template <class... T> using Real = Either<(is_same<Arithmetic<T>, f32> && ...), f32, f64>;

} // namespace gpuprim

namespace gp_user {

using gpuprim::random_normal, gpuprim::uniform;

// NOLINTBEGIN(bugprone-macro-parentheses)
#define GP_MATH(name)                                                                              \
  template <class... T> GP_INLINE auto name##f(T... x) { return GP_BUILTIN(name##f)(f32(x)...); }  \
  template <class... T> GP_INLINE auto name(T... x) {                                              \
    if constexpr (sizeof(gpuprim::Real<T...>) == 4)                                                \
      return name##f(x...);                                                                        \
    else                                                                                           \
      return GP_BUILTIN(name)(f64(x)...);                                                          \
  }
// For functions whose later arguments are integers or pointers.
#define GP_MATH_WITH(name)                                                                         \
  template <class T, class U> GP_INLINE f32 name##f(T x, U with) {                                 \
    return GP_BUILTIN(name##f)(f32(x), with);                                                      \
  }                                                                                                \
  template <class T, class U> GP_INLINE gpuprim::Real<T> name(T x, U with) {                       \
    if constexpr (sizeof(gpuprim::Real<T>) == 4)                                                   \
      return name##f(x, with);                                                                     \
    else                                                                                           \
      return GP_BUILTIN(name)(f64(x), with);                                                       \
  }
// NOLINTEND(bugprone-macro-parentheses)
// clang-format off
GP_MATH(sqrt) GP_MATH(cbrt) GP_MATH(hypot) GP_MATH(fma)
GP_MATH(exp) GP_MATH(exp2) GP_MATH(expm1) GP_MATH(log) GP_MATH(log2) GP_MATH(log10) GP_MATH(log1p)
GP_MATH(sin) GP_MATH(cos) GP_MATH(tan) GP_MATH(asin) GP_MATH(acos) GP_MATH(atan) GP_MATH(atan2)
GP_MATH(sinh) GP_MATH(cosh) GP_MATH(tanh) GP_MATH(asinh) GP_MATH(acosh) GP_MATH(atanh)
GP_MATH(erf) GP_MATH(erfc) GP_MATH(tgamma) GP_MATH(lgamma) GP_MATH(logb) GP_MATH(ilogb)
GP_MATH(floor) GP_MATH(ceil) GP_MATH(trunc) GP_MATH(round) GP_MATH(rint) GP_MATH(nearbyint)
GP_MATH(lround) GP_MATH(llround) GP_MATH(lrint) GP_MATH(llrint)
GP_MATH(fmod) GP_MATH(remainder) GP_MATH(fdim) GP_MATH(fmin) GP_MATH(fmax) GP_MATH(fabs)
GP_MATH(copysign) GP_MATH(nextafter)
GP_MATH_WITH(ldexp) GP_MATH_WITH(scalbn) GP_MATH_WITH(frexp) GP_MATH_WITH(modf)
#undef GP_MATH
#undef GP_MATH_WITH

template <class T> GP_INLINE bool isnan(T x) { return gpuprim::is_nan(x); }
// clang-format on
template <class... T> GP_INLINE f32 powf(T... x) { return gpuprim::c_pow(f32(x)...); }
template <class... T> GP_INLINE auto pow(T... x) {
  return gpuprim::c_pow(gpuprim::Real<T...>(x)...);
}
template <class T> GP_INLINE bool isinf(T x) { return fabs(x) == INFINITY; }
template <class T> GP_INLINE bool isfinite(T x) { return fabs(x) < INFINITY; }
template <class T> GP_INLINE bool signbit(T x) { return copysign(1.0F, x) < 0; }

template <class T> GP_INLINE gpuprim::Real<T> rsqrt(T x) {
#ifdef __CUDACC_RTC__
  if constexpr (sizeof(gpuprim::Real<T>) == 4)
    return ::rsqrtf(x);
  else
    return ::rsqrt(f64(x));
#else
  return 1 / sqrt(x);
#endif
}

template <class To, class From> GP_INLINE To bit_cast(const From &x) {
  static_assert(sizeof(To) == sizeof(From), "bit_cast needs two types of one size");
  return gpuprim::tidied(gpuprim::from_bytes<To>(&x));
}

template <class To, class From> GP_INLINE To saturate_cast(From x) {
  using namespace gpuprim;
  if constexpr (components < To >> 0)
    return by_component([](auto p) { return saturate_cast<Component<To>>(p); }, x);
  else if constexpr (is_integer<From> && is_integer<To> && !is_same<To, bool>)
    return is_below(x, lowest<To>) ? lowest<To> : is_below(highest<To>, x) ? highest<To> : To(x);
  else
    return convert<To>(x);
}

// NOLINTBEGIN(bugprone-macro-parentheses)
#define GP_EXTREME(name, larger)                                                                   \
  template <class A, class B> GP_INLINE auto name(A a, B b) {                                      \
    if constexpr (gpuprim::components < A >> 0 || gpuprim::components < B >> 0) {                  \
      using V = gpuprim::VectorOf<A, B>;                                                           \
      return gpuprim::by_component([](auto p, auto q) { return gp_user::name(p, q); },             \
                                   gpuprim::convert<V>(a), gpuprim::convert<V>(b));                \
    } else {                                                                                       \
      using Result = gpuprim::Common<A, B, larger>;                                                \
      const bool is_beaten = larger ? gpuprim::is_below(a, b) : gpuprim::is_below(b, a);           \
      return is_beaten || isnan(b) ? Result(b) : Result(a);                                        \
    }                                                                                              \
  }
GP_EXTREME(min, false)
GP_EXTREME(max, true)
#undef GP_EXTREME
// NOLINTEND(bugprone-macro-parentheses)

template <class T, class Low, class High> GP_INLINE auto clamp(T x, Low low, High high) {
  return min(max(x, low), high);
}

template <class T> GP_INLINE auto abs(T x) {
  if constexpr (gpuprim::is_float<T>)
    return fabs(x);
  else if constexpr (gpuprim::is_signed<T>)
    return x < 0 ? -x : +x;
  else
    return x;
}

// Both count within the width of their argument's own type.
template <class T> GP_INLINE int popcount(T x) {
  static_assert(gpuprim::is_integer<T>, "popcount takes an integer");
  return gpuprim::count_ones(gpuprim::OrderedBits<T>(gpuprim::Bits<sizeof(T)>(x)));
}

template <class T> GP_INLINE int clz(T x) {
  static_assert(gpuprim::is_integer<T>, "clz takes an integer");
  constexpr int padding = 8 * (sizeof(gpuprim::OrderedBits<T>) - sizeof(T));
  return gpuprim::leading_zeros(gpuprim::OrderedBits<T>(gpuprim::Bits<sizeof(T)>(x))) - padding;
}

template <class T, class U> GP_INLINE T atomicAdd(T *at, U amount) {
  return gpuprim::atomic_add(at, gpuprim::convert<T>(amount));
}

template <class T, class U> GP_INLINE T atomicExch(T *at, U value) {
  return gpuprim::atomic_update(at, [&](T) { return gpuprim::convert<T>(value); });
}

template <class T, class U, class V> GP_INLINE T atomicCAS(T *at, U expected, V desired) {
  return gpuprim::compare_and_swap(at, gpuprim::convert<T>(expected), gpuprim::convert<T>(desired));
}

#ifdef GP_CUDA
#define GP_NATIVE(name)                                                                            \
  if constexpr (gpuprim::is_integer<T> && sizeof(T) >= 4)                                          \
    return ::name(at, operand);                                                                    \
  else
#else
#define GP_NATIVE(name)
#endif

template <class T, class U> GP_INLINE T atomicMin(T *at, U value) {
  const T operand = gpuprim::convert<T>(value);
  GP_NATIVE(atomicMin) return gpuprim::atomic_update(at, [&](T old) { return min(old, operand); });
}

template <class T, class U> GP_INLINE T atomicMax(T *at, U value) {
  const T operand = gpuprim::convert<T>(value);
  GP_NATIVE(atomicMax) return gpuprim::atomic_update(at, [&](T old) { return max(old, operand); });
}

// NOLINTBEGIN(bugprone-macro-parentheses)
#define GP_BITWISE(name, sign)                                                                     \
  template <class T, class U> GP_INLINE T name(T *at, U value) {                                   \
    static_assert(gpuprim::is_integer<T>, #name " takes integers");                                \
    const T operand = gpuprim::convert<T>(value);                                                  \
    GP_NATIVE(name) return gpuprim::atomic_update(at, [&](T old) { return old sign operand; });    \
  }
// clang-format off
GP_BITWISE(atomicAnd, &) GP_BITWISE(atomicOr, |) GP_BITWISE(atomicXor, ^)
// clang-format on
// NOLINTEND(bugprone-macro-parentheses)

#undef GP_BITWISE
#undef GP_NATIVE

} // namespace gp_user
