// Loading and storing items: with a cache policy, and in words as wide as their address allows.
#pragma once

#include <gpuprim/common/types.hpp>
#ifdef GP_CUDA
#include <gpuprim/ptx.cuh>
#endif

namespace gpuprim {

enum CachePolicy { usual_caching, stream_caching, keep_caching, readonly_caching };

template <int policy, class T> GP_INLINE T load_cached(const T *from) {
#ifdef GP_CUDA
  if constexpr (policy != usual_caching && sizeof(T) == alignof(T) && sizeof(T) <= 16) {
    constexpr auto option = policy == stream_caching ? ptx::streaming
                            : policy == keep_caching ? ptx::l1_evict_last
                                                     : ptx::noncoherent;
    return ptx::load<option>(from);
  } else
#endif
    return *from;
}

template <int policy, class T> GP_INLINE void store_cached(T *to, const T &value) {
#ifdef GP_CUDA
  if constexpr ((policy == stream_caching || policy == keep_caching) && sizeof(T) == alignof(T) &&
                sizeof(T) <= 16)
    ptx::store<policy == stream_caching ? ptx::streaming : ptx::l1_evict_last>(to, value);
  else
#endif
    *to = value;
}

// In memory any byte but 0 is true, where the compiler counts on 1.
template <class T> GP_INLINE void tidy(T &item) {
  for_bools(item, [](u8 &byte) { byte = byte != 0; });
}

template <class T> GP_INLINE T tidied(T item) {
  tidy(item);
  return item;
}

template <int policy, class T> GP_INLINE T load_item(const T *from) {
  if constexpr (is_same<T, bool>)
    return load_cached<policy>(reinterpret_cast<const u8 *>(from)) != 0;
  else if constexpr (has_bools<Plain<T>>)
    return tidied(load_cached<policy>(from));
  else
    return load_cached<policy>(from);
}

struct alignas(16) WidestPacket {
  u32 words[4];
};

// `bytes` of memory, as the widest words that divide it.
template <int bytes> struct Packets {
  using Packet = Either<bytes % 16 == 0, WidestPacket, Bits<lesser(bytes & -bytes, 8)>>;
  static constexpr int count = bytes / sizeof(Packet);
  Packet packets[count];
};

template <class T> using PacketsOf = Packets<sizeof(T)>;

// A GPU moves a struct a field at a time, unless it is told that the address allows more.
#ifdef GP_CUDA
template <class T>
constexpr bool gains_by_packets = !is_opaque<T> && alignof(T) < alignof(PacketsOf<T>);
#else
template <class T> constexpr bool gains_by_packets = false;
#endif

template <class T> GP_INLINE bool holds_packets(const T *items) {
  return u64(items) % alignof(PacketsOf<T>) == 0;
}

template <int policy, class T> GP_INLINE T load_packets(const T *from) {
  PacketsOf<T> whole;
  const auto *packets = reinterpret_cast<const PacketsOf<T> *>(from)->packets;
#pragma unroll
  for (int k = 0; k < whole.count; k++) whole.packets[k] = load_cached<policy>(packets + k);
  return from_bytes<T>(&whole);
}

template <int policy, class T> GP_INLINE void store_packets(T *to, const T &item) {
  const auto whole = from_bytes<PacketsOf<T>>(&item);
  auto *packets = reinterpret_cast<PacketsOf<T> *>(to)->packets;
#pragma unroll
  for (int k = 0; k < whole.count; k++) store_cached<policy>(packets + k, whole.packets[k]);
}

// From any multiple of `align`: loads the packets around those bytes, and shifts them into place.
template <int policy, int align, int bytes>
GP_INLINE Packets<bytes> load_shifted(const Packets<bytes> *from) {
  constexpr int count = bytes / 4;
  const u32 skipped = u64(from) % 16;
  const auto around = load_packets<policy>(
      reinterpret_cast<const Packets<bytes + 16> *>(reinterpret_cast<const u8 *>(from) - skipped));
  u32 words[count + 4];
  copy_bytes(words, &around, sizeof words);
#pragma unroll
  for (int k = 0; k < count + 2; k++) words[k] = skipped & 8 ? words[k + 2] : words[k];
#pragma unroll
  for (int k = 0; k < count + 1; k++) words[k] = skipped & 4 ? words[k + 1] : words[k];
#pragma unroll
  for (int k = 0; k < (align < 4 ? count : 0); k++)
    words[k] = u32((u64(words[k + 1]) << 32 | words[k]) >> skipped % 4 * 8);
  return from_bytes<Packets<bytes>>(words);
}

} // namespace gpuprim
