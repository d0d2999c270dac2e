// C's pow, with the same special cases under every compiler.
#pragma once

#include <gpuprim/common/types.hpp>

namespace gpuprim {

// In a loop that it vectorises, GCC takes pow(x, 0.5) for sqrt(x), which is wrong for -inf and -0.
template <class T> GP_INLINE T c_pow(T x, T y) {
#ifndef __CUDACC_RTC__
  if (y == T(0.5)) return x == T(-__builtin_inf()) ? -x : T(__builtin_sqrt(x)) + T(0);
#endif
  if constexpr (is_same<T, f32>)
    return GP_BUILTIN(powf)(x, y);
  else
    return GP_BUILTIN(pow)(x, y);
}

} // namespace gpuprim
