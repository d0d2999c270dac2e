// Loading items to shared memory by way of no register, for the views that allow it.
#pragma once

#include <gpuprim/common/views.hpp>
#include <gpuprim/ptx.cuh>

namespace gpuprim {

template <class View> constexpr bool loads_async = false;
template <class T> constexpr bool loads_async<Buffer<T>> = alignof(T) >= 4 && !has_bools<Plain<T>>;
template <class T, class... Bases, int... offsets>
constexpr bool loads_async<Zip<T, Column<T, Bases, offsets>...>> = (loads_async<Bases> && ...);

// These start to load item `i`. `await_copies` waits for it.
template <class T> GP_INLINE void load_async(const Buffer<T> &buffer, i64 i, void *to) {
  using Word = typename Packets<lesser<int>(alignof(T), 16)>::Packet;
#pragma unroll(sizeof(T) <= 64 ? 16 : 1)
  for (int k = 0; k < int(sizeof(T) / sizeof(Word)); k++)
    copy_async(static_cast<Word *>(to) + k, reinterpret_cast<const Word *>(buffer.data + i) + k);
}

template <class T, class... Bases, int... offsets>
GP_INLINE void load_async(const Zip<T, Column<T, Bases, offsets>...> &zip, i64 i, void *to) {
  (load_async(static_cast<const Column<T, Bases, offsets> &>(zip).base, i,
              static_cast<u8 *>(to) + offsets),
   ...);
}

} // namespace gpuprim
