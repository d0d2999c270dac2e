// Numbers as the sum of two f64, which holds every float and every 64-bit integer exactly.
#pragma once

#include <gpuprim/common/order.hpp>

namespace gpuprim {

// The nearest f64, and what that leaves over.
using DoubleDouble = Pair<f64, f64>;

template <class T> GP_INLINE DoubleDouble to_double_double(T x) {
  if constexpr (is_same<T, DoubleDouble>) {
    return x;
  } else if constexpr (is_integer<T> && sizeof(T) == 8) {
    // Both parts are exact, so the last step finds the error of their sum (Dekker's Fast2Sum).
    const f64 high = f64(x & ~T(2047)), low = f64(u32(x & 2047)), sum = high + low;
    return {sum, low - (sum - high)};
  } else {
    return {f64(x), 0};
  }
}

// The built-in order, where either side may be a DoubleDouble.
template <class = bool> struct alignas(8) PrecedesExactly {
  template <class A, class B> GP_INLINE bool operator()(A left, B right) const {
    if constexpr (is_struct<A> || is_struct<B>) {
      const DoubleDouble a = to_double_double(left), b = to_double_double(right);
      return a.first == b.first ? a.second < b.second : precedes(a.first, b.first);
    } else {
      return precedes(left, right);
    }
  }
};

} // namespace gpuprim
