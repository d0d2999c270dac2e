// Structs of very many values. A GPU's compiler takes each item apart into its values, in a time
// that grows steeply with their number; so engines move these whole, and only operators look
// inside.
#pragma once

#include <gpuprim/common/types.hpp>

namespace gpuprim {

#ifdef GP_CUDA
template <class Struct> struct Bulky {
  Struct whole;

  Bulky() = default;
  GP_INLINE Bulky(const Bulky &other) { *this = other; }
  GP_INLINE Bulky(const Struct &other) { copy_bytes(this, &other, sizeof whole); }
  GP_INLINE Bulky &operator=(const Bulky &other) {
    copy_bytes(this, &other, sizeof whole);
    return *this;
  }

  GP_INLINE operator Struct &() { return whole; }
  GP_INLINE operator const Struct &() const { return whole; }
  GP_OUTLINE bool gp_equals(const Bulky &other) const { return whole.gp_equals(other.whole); }
};

template <class Struct> struct Unwrapped<Bulky<Struct>> { using Type = Struct; };
#else
template <class Struct> using Bulky = Struct;
#endif

} // namespace gpuprim
