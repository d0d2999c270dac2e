// Stratified samples: one from a random place in each of some equal stretches.
#pragma once

#include <gpuprim/common/types.hpp>

namespace gpuprim {

// Offsets never fall as `k` rises. With fewer items than samples, some are taken twice.
GP_INLINE i64 sample_offset(u32 k, u32 samples, i64 length, u32 seed) {
  u32 bits = (k + seed) * 0x9e3779b1;
  bits = (bits ^ bits >> 15) * 0x85ebca6b;
  bits = (bits ^ bits >> 13) * 0xc2b2ae35;
  const u32 stretch = ~0U / samples;
  const u64 fraction = k * stretch + (u64(bits) * stretch >> 32); // of the length, in 32 bits
  return i64((length >> 32) * fraction + (u32(length) * fraction >> 32));
}

} // namespace gpuprim
