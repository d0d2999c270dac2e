// Lua's operators, on items of any number type.
#pragma once

#include <gpuprim/common/lua.hpp>
#include <gpuprim/common/operators.hpp>

namespace gpuprim {

template <int operation, class T> GP_INLINE T calculate_floats(T a, T b) {
  namespace lua = gp_user::lua;
  if constexpr (operation == GP_ADD) return a + b;
  if constexpr (operation == GP_SUBTRACT) return a - b;
  if constexpr (operation == GP_MULTIPLY) return a * b;
  if constexpr (operation == GP_DIVIDE) return a / b;
  if constexpr (operation == GP_FLOOR_DIVIDE) return T(lua::float_floor(f64(a / b)));
  if constexpr (operation == GP_MODULO) return T(lua::float_modulo(a, b));
  if constexpr (operation == GP_POWER) return T(lua::power(a, b));
  return -a;
}

// Logical, within the type's own width. A negative distance shifts the other way.
template <class T> GP_INLINE T shift(T x, T distance, bool to_left) {
  const bool is_negative = is_signed<T> && i64(distance) < 0;
  const u64 size = is_negative ? 0 - u64(distance) : u64(distance);
  const Wrapping<T> bits = Bits<sizeof(T)>(x);
  return size >= 8 * sizeof(T) ? 0 : T(to_left != is_negative ? bits << size : bits >> size);
}

// The quotient, rounded down, and what that leaves. `b` is not 0.
template <class T> GP_INLINE Pair<T, T> floor_divide(T a, T b) {
  if constexpr (is_signed<T>) {
    if (b == -1) return {T(0 - Wrapping<T>(a)), 0};
    const T rest = a % b;
    if (rest != 0 && (rest ^ b) < 0) return {T(a / b - 1), T(rest + b)};
  }
  return {T(a / b), T(a % b)};
}

template <int operation, class T> GP_INLINE T calculate_integers(T a, T b) {
  if constexpr (operation == GP_ADD) return Sum<T>()(a, b);
  if constexpr (operation == GP_SUBTRACT) return Difference<T>()(b, a);
  if constexpr (operation == GP_MULTIPLY) return Product<T>()(a, b);
  if constexpr (operation == GP_FLOOR_DIVIDE) return floor_divide(a, b).first;
  if constexpr (operation == GP_MODULO) return floor_divide(a, b).second;
  if constexpr (operation == GP_BIT_AND) return a & b;
  if constexpr (operation == GP_BIT_OR) return a | b;
  if constexpr (operation == GP_BIT_XOR) return a ^ b;
  if constexpr (operation == GP_SHIFT_LEFT) return shift(a, b, true);
  if constexpr (operation == GP_SHIFT_RIGHT) return shift(a, b, false);
  if constexpr (operation == GP_BIT_NOT) return a ^ T(-1);
  return Difference<T>()(a, 0);
}

template <int operation, class T, class A, class B, class Report>
GP_INLINE T calculate(const A &a, const B &b, Report report) {
  using Number = Arithmetic<Component<T>>;
  const auto one = [&](Number p, Number q) -> Number {
    if constexpr (is_float<Number>) {
      return calculate_floats<operation>(p, q);
    } else {
      if ((operation == GP_FLOOR_DIVIDE || operation == GP_MODULO) && q == 0) return report(), 0;
      return calculate_integers<operation>(p, q);
    }
  };
  return convert<T>(by_component(one, convert<T>(a), convert<T>(b)));
}

// Takes a pair of operands, or the only one.
template <class T, int operation> struct alignas(8) Calculate {
  template <class A, class B> GP_INLINE T operator()(const Pair<A, B> &x, i64) const {
    return calculate<operation, T>(x.first, x.second, [] {});
  }
  template <class A> GP_INLINE T operator()(const A &x, i64) const {
    return calculate<operation, T>(x, x, [] {});
  }
};

// For the divisions of integers.
template <class T, int operation> struct CalculateChecked {
  Reporter report;

  template <class A, class B> GP_INLINE T operator()(const Pair<A, B> &x, i64) const {
    return calculate<operation, T>(x.first, x.second, [&] { report(GP_ZERO_DIVISOR); });
  }
};

} // namespace gpuprim
