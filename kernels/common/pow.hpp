// C's pow, with the same special cases under every compiler.
#pragma once

#include <gpuprim/common/types.hpp>

namespace gpuprim {

// In a loop that it vectorises, GCC takes pow(x, 0.5) for sqrt(x), which is wrong for -inf and -0.
// And a GPU's pow makes the root of 9 a little under 3.
template <class T> GP_INLINE T c_pow(T x, T y) {
  if (y == T(0.5)) return f64(x) < -0x1.fffffffffffffp1023 ? -x : T(GP_BUILTIN(sqrt)(x)) + T(0);
  if constexpr (is_same<T, f32>)
    return GP_BUILTIN(powf)(x, y);
  else
    return GP_BUILTIN(pow)(x, y);
}

} // namespace gpuprim
