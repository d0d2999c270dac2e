// Structs of very many values. A GPU's compiler takes each item apart into its values, in a time
// that grows steeply with their number; so algorithms move these whole, and only operators look
// inside.
#pragma once

#include <gpuprim/common/types.hpp>

namespace gpuprim {

#ifdef GP_CUDA
template <class Struct> struct Opaque {
  Struct whole;

  Opaque() = default;
  GP_INLINE Opaque(const Opaque &other) { *this = other; }
  GP_INLINE Opaque(const Struct &other) { copy_bytes(this, &other, sizeof whole); }
  GP_INLINE Opaque &operator=(const Opaque &other) {
    copy_bytes(this, &other, sizeof whole);
    return *this;
  }

  GP_INLINE operator Struct &() { return whole; }
  GP_INLINE operator const Struct &() const { return whole; }
  GP_OUTLINE bool gp_equals(const Opaque &other) const { return whole.gp_equals(other.whole); }
  GP_OUTLINE int gp_order(const Opaque &other) const { return whole.gp_order(other.whole); }
};

template <class Struct> struct Unwrapped<Opaque<Struct>> { using Type = Struct; };
#else
template <class Struct> using Opaque = Struct;
#endif

} // namespace gpuprim
