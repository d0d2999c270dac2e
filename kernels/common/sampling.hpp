// Stratified samples: one from a random place in each of some equal stretches.
#pragma once

#include <gpuprim/common/types.hpp>

namespace gpuprim {

// Offsets never fall as `k` rises. With fewer items than samples, some are taken twice.
GP_INLINE i64 sample_offset(u32 k, u32 samples, i64 length, u32 seed) {
  u32 bits = (k + seed) * 0x9e3779b1;
  bits = (bits ^ bits >> 15) * 0x85ebca6b;
  bits = (bits ^ bits >> 13) * 0xc2b2ae35;
  const f64 place = (k + bits * 0x1p-32) * (f64(length) / samples);
  return lesser(i64(place), length - 1);
}

} // namespace gpuprim
