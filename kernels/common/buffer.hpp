// The leaves of every request: memory, values and lengths.
//
// A view has an `Item` type, and `get(i)`, `set(i, item)` or both. load_vector and store_vector
// move `width` items at once, which lie from `i` on as a layout says. A view overloads them only if
// it can do better than one item at a time.
//
// The host packs each of these structs as its children, its pointer, its words and its Reporter,
// in that order, and each is a multiple of 8 bytes.
#pragma once

#include <gpuprim/common/async_error.hpp>
#include <gpuprim/common/memory.hpp>

namespace gpuprim {

template <class View> struct ViewTraits { using Item = typename View::Item; };
template <class View> struct ViewTraits<const View &> : ViewTraits<View> {};
template <class View> using ItemOf = typename ViewTraits<View>::Item;

// Neighbours, anywhere. At least 16 more items follow them, so a buffer may read a little further.
struct Unaligned {
  GP_INLINE int offset(int k) const { return k; }
  GP_INLINE bool has(int) const { return true; }
};

// Neighbours in an aligned request. `width` is a power of two that divides `i`.
struct Aligned : Unaligned {};

// Items `step` apart, as far as `i + reach`. Past that a load repeats the item there, which keeps
// branches from between the loads, and a store does nothing.
template <int step> struct Spaced {
  int reach = highest<int>;

  GP_INLINE int offset(int k) const { return lesser(k * step, reach); }
  GP_INLINE bool has(int k) const { return k * step <= reach; }
};

template <class View, int width, class Layout>
GP_INLINE void load_singly(const View &view, i64 i, ItemOf<View> (&items)[width], Layout layout) {
#pragma unroll
  for (int k = 0; k < width; k++) items[k] = view.get(i + layout.offset(k));
}

template <class View, int width, class Layout>
GP_INLINE void store_singly(const View &view, i64 i, const ItemOf<View> (&items)[width],
                            Layout layout) {
#pragma unroll
  for (int k = 0; k < width; k++)
    if (layout.has(k)) view.set(i + layout.offset(k), items[k]);
}

template <class View, int width, class Layout>
GP_INLINE void load_vector(const View &view, i64 i, ItemOf<View> (&items)[width], Layout layout) {
  load_singly(view, i, items, layout);
}

template <class View, int width, class Layout>
GP_INLINE void store_vector(const View &view, i64 i, const ItemOf<View> (&items)[width],
                            Layout layout) {
  store_singly(view, i, items, layout);
}

template <class T, int policy = usual_caching> struct Buffer {
  using Item = T;
  T *data;

  GP_INLINE T get(i64 i) const {
    if constexpr (gains_by_packets<T>)
      if (holds_packets(data)) return tidied(load_packets<policy>(data + i));
    return load_item<policy>(data + i);
  }

  GP_INLINE void set(i64 i, const T &item) const {
    if constexpr (gains_by_packets<T>)
      if (holds_packets(data)) return store_packets<policy>(data + i, item);
    store_cached<policy>(data + i, item);
  }
};

template <class View> constexpr bool is_plain_buffer = false;
template <class T> constexpr bool is_plain_buffer<Buffer<T>> = true;

// Whether a view loads whole vectors wherever it starts. A warp best reads the others in order.
template <class View> constexpr bool loads_vectors = is_plain_buffer<View>;

// Where a view's `count` items from `i` on lie together in memory, just as it gives them; or null.
template <class View> GP_INLINE ItemOf<View> *find_stretch(const View &, i64, i64) {
  return nullptr;
}
template <class T> GP_INLINE T *find_stretch(const Buffer<T> &buffer, i64 i, i64) {
  return has_bools<Plain<T>> ? nullptr : buffer.data + i;
}

template <class T, int policy, int width, class Layout>
GP_INLINE void load_vector(const Buffer<T, policy> &buffer, i64 i, T (&items)[width],
                           Layout layout) {
  using Vector = Packets<sizeof items>;
  const auto *from = reinterpret_cast<const Vector *>(buffer.data + i);
  Vector vector;
  if constexpr (!is_opaque<T> && is_same<Layout, Aligned>)
    vector = load_packets<policy>(from);
  else if constexpr (sizeof(T) <= 4 && sizeof items % 16 == 0 && is_same<Layout, Unaligned>)
    vector = load_shifted<policy, alignof(T)>(from);
  else
    return load_singly(buffer, i, items, layout);
  copy_bytes(items, &vector, sizeof items);
  tidy(items);
}

template <class T, int policy, int width, class = typename Only<!is_opaque<T>>::Type>
GP_INLINE void store_vector(const Buffer<T, policy> &buffer, i64 i, const T (&items)[width],
                            Aligned) {
  using Vector = Packets<sizeof items>;
  store_packets<policy>(reinterpret_cast<Vector *>(buffer.data + i), from_bytes<Vector>(items));
}

// One field of each struct in a buffer.
template <class T, int policy> struct Strided {
  using Item = T;
  u8 *data;
  i64 stride;

  GP_INLINE T get(i64 i) const { return load_item<policy>(at(i)); }
  GP_INLINE void set(i64 i, const T &item) const { store_cached<policy>(at(i), item); }
  GP_INLINE T *at(i64 i) const { return reinterpret_cast<T *>(data + i * stride); }
};

// One value at every position: a constant view, a parameter or an `init`.
template <class T> struct Value {
  using Item = T;
  u64 words[(sizeof(T) + 7) / 8];

  GP_INLINE T get(i64 = 0) const { return from_bytes<T>(words); }
};

template <class T> constexpr bool loads_vectors<Value<T>> = true;

// A one-item integer buffer. Its type is a value, so that all types share a kernel.
struct Counter {
  void *data; // null if there is none
  i64 bytes;  // negative for a signed type

  GP_INLINE int width() const { return greater(int(bytes), -int(bytes)); }

  GP_INLINE i64 get() const {
    const int size = width();
    if (size == 8) return *static_cast<i64 *>(data);
    const i64 bits = size == 4   ? *static_cast<u32 *>(data)
                     : size == 2 ? *static_cast<u16 *>(data)
                                 : *static_cast<u8 *>(data);
    const i64 sign = u32(bytes < 0) << (8 * size - 1);
    return (bits ^ sign) - sign;
  }

  GP_INLINE i64 checked(i64 bound, Reporter report) const {
    const i64 count = get();
    if (u64(count) <= u64(bound)) return count;
    write_async_error(report.log, report.site, GP_BAD_COUNT, count, bound);
    return 0;
  }

  GP_INLINE void set(i64 count) const {
    switch (width()) {
    case 1: *static_cast<u8 *>(data) = u8(count); break;
    case 2: *static_cast<u16 *>(data) = u16(count); break;
    case 4: *static_cast<u32 *>(data) = u32(count); break;
    default: *static_cast<i64 *>(data) = count;
    }
  }
};

static GP_RARE i64 checked_count(Counter counter, i64 bound, Reporter report) {
  return counter.checked(bound, report);
}

// A bound, and perhaps a count on the device. A count out of range is an async error, and counts as
// 0.
struct Length {
  Counter counter;
  i64 bound;
  Reporter report;

  GP_INLINE i64 get() const {
    if (!counter.data) return bound;
    // Lengths are read in many places, so only the usual types are read inline.
    i64 count = -1;
    if (counter.width() == 8) count = *static_cast<i64 *>(counter.data);
    if (counter.width() == 4) count = *static_cast<i32 *>(counter.data);
    return u64(count) <= u64(bound) ? count : checked_count(counter, bound, report);
  }

  // For a kernel that reads it in one place, and so compiles sooner with no call.
  GP_INLINE i64 get_once() const { return counter.data ? counter.checked(bound, report) : bound; }
};

} // namespace gpuprim
