// Bringing items as far as the L2 cache, for a block that will soon load them. The threads of a
// block work together.
#pragma once

#include <gpuprim/common/views.hpp>
#include <gpuprim/ptx.cuh>

namespace gpuprim {

template <class Tuning, class T> GP_INLINE void prefetch_stretch(const T *items, u32 count) {
  constexpr u32 line = 128;
#pragma unroll 1
  for (u32 at = threadIdx.x * line; at < count * u32(sizeof(T)); at += Tuning::threads * line)
    prefetch(reinterpret_cast<const u8 *>(items) + at);
}

// Only buffers, and zips of them, know where their items lie.
template <class Tuning, class View> GP_INLINE void prefetch_items(const View &, i64, u32) {}

template <class Tuning, class T>
GP_INLINE void prefetch_items(const Buffer<T> &buffer, i64 first, u32 count) {
  prefetch_stretch<Tuning>(buffer.data + first, count);
}

template <class Tuning, class T, class... Columns>
GP_INLINE void prefetch_items(const Zip<T, Columns...> &zip, i64 first, u32 count) {
  (prefetch_items<Tuning>(static_cast<const Columns &>(zip).base, first, count), ...);
}

} // namespace gpuprim
