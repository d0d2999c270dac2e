// Copying and clearing raw memory, 16 bytes to each offset.
#pragma once

#include <gpuprim/common/buffer.hpp>

namespace gpuprim {

template <class> struct MoveBytes {
  u8 *to;
  const u8 *from; // null for zeros
  i64 bytes;

  GP_INLINE void operator()(i64 i) const {
    using Wide = Packets<16>;
    const i64 first = 16 * i;
    if ((u64(to) | u64(from)) % 16 == 0 && first + 16 <= bytes)
      reinterpret_cast<Wide *>(to)[i] = from ? reinterpret_cast<const Wide *>(from)[i] : Wide{};
    else
      for (i64 k = first; k < lesser(first + 16, bytes); k++) to[k] = from ? from[k] : 0;
  }
};

} // namespace gpuprim
