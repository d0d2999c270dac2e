// The leaves of every request: memory, values and lengths.
//
// A view has an `Item` type, and `get(i)`, `set(i, item)` or both. load_vector and store_vector
// move `width` neighbours at once, where `width` is a power of two that divides `i`, and the
// request is aligned. A view overloads them only if it can do better than one item at a time.
//
// The host packs each of these structs as its children, its pointer, its words and its Reporter,
// in that order, and each is a multiple of 8 bytes.
#pragma once

#include <gpuprim/common/async_error.hpp>

namespace gpuprim {

template <class View> using ItemOf = typename View::Item;

template <class View, int width>
GP_INLINE void load_vector(const View &view, i64 i, ItemOf<View> (&items)[width]) {
#pragma unroll
  for (int k = 0; k < width; k++) items[k] = view.get(i + k);
}

template <class View, int width>
GP_INLINE void store_vector(const View &view, i64 i, const ItemOf<View> (&items)[width]) {
#pragma unroll
  for (int k = 0; k < width; k++) view.set(i + k, items[k]);
}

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

// `bytes` of memory, as the widest words that divide it.
template <int bytes> struct Packets {
  struct alignas(16) Widest {
    u32 words[4];
  };
  using Packet = Either<bytes % 16 == 0, Widest, Bits<lesser(bytes & -bytes, 8)>>;
  static constexpr int count = bytes / sizeof(Packet);
  Packet packets[count];
};

template <class T, int policy = usual_caching> struct Buffer {
  using Item = T;
  T *data;

  GP_INLINE T get(i64 i) const { return load_cached<policy>(data + i); }
  GP_INLINE void set(i64 i, const T &item) const { store_cached<policy>(data + i, item); }
};

// An opaque item is copied by itself.
template <class T, int policy, int width, class = typename Only<!is_opaque<T>>::Type>
GP_INLINE void load_vector(const Buffer<T, policy> &buffer, i64 i, T (&items)[width]) {
  Packets<sizeof items> wide;
  const auto *from = reinterpret_cast<const decltype(wide) *>(buffer.data + i);
#pragma unroll
  for (int k = 0; k < wide.count; k++) wide.packets[k] = load_cached<policy>(from->packets + k);
  copy_bytes(items, &wide, sizeof items);
}

template <class T, int policy, int width, class = typename Only<!is_opaque<T>>::Type>
GP_INLINE void store_vector(const Buffer<T, policy> &buffer, i64 i, const T (&items)[width]) {
  auto wide = from_bytes<Packets<sizeof items>>(items);
  auto *to = reinterpret_cast<decltype(wide) *>(buffer.data + i);
#pragma unroll
  for (int k = 0; k < wide.count; k++) store_cached<policy>(to->packets + k, wide.packets[k]);
}

// One field of each struct in a buffer.
template <class T, int policy> struct Strided {
  using Item = T;
  u8 *data;
  i64 stride;

  GP_INLINE T get(i64 i) const { return load_cached<policy>(at(i)); }
  GP_INLINE void set(i64 i, const T &item) const { store_cached<policy>(at(i), item); }
  GP_INLINE T *at(i64 i) const { return reinterpret_cast<T *>(data + i * stride); }
};

// One value at every position: a constant view, a parameter or an `init`.
template <class T> struct Value {
  using Item = T;
  u64 words[(sizeof(T) + 7) / 8];

  GP_INLINE T get(i64 = 0) const { return from_bytes<T>(words); }
};

// A one-item integer buffer. Its type is a value, so that all types share a kernel.
struct Counter {
  void *data; // null if there is none
  i64 bytes;  // negative for a signed type

  GP_INLINE i64 get() const {
    switch (bytes) {
    case 1: return *static_cast<u8 *>(data);
    case 2: return *static_cast<u16 *>(data);
    case 4: return *static_cast<u32 *>(data);
    case -1: return *static_cast<i8 *>(data);
    case -2: return *static_cast<i16 *>(data);
    case -4: return *static_cast<i32 *>(data);
    default: return *static_cast<i64 *>(data);
    }
  }

  GP_INLINE void set(i64 count) const {
    switch (bytes < 0 ? -bytes : bytes) {
    case 1: *static_cast<u8 *>(data) = u8(count); break;
    case 2: *static_cast<u16 *>(data) = u16(count); break;
    case 4: *static_cast<u32 *>(data) = u32(count); break;
    default: *static_cast<i64 *>(data) = count;
    }
  }
};

// A bound, and perhaps a count on the device. A count out of range is an async error, and counts as
// 0.
struct Length {
  Counter counter;
  i64 bound;
  Reporter report;

  GP_INLINE i64 get() const {
    if (!counter.data) return bound;
    const i64 count = counter.get();
    if (u64(count) <= u64(bound)) return count;
    report(GP_BAD_COUNT, count, bound);
    return 0;
  }
};

} // namespace gpuprim
