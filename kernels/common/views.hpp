// Views that are made of other views.
#pragma once

#include <gpuprim/common/buffer.hpp>

namespace gpuprim {

template <class T, class Base, class Op> struct Map {
  using Item = T;
  Base base;
  Op op;

  GP_INLINE T get(i64 i) const { return op(base.get(i), i); }
};

template <class T, class Base, class Op, int width>
GP_INLINE void load_vector(const Map<T, Base, Op> &map, i64 i, T (&items)[width]) {
  ItemOf<Base> from[width];
  load_vector(map.base, i, from);
#pragma unroll
  for (int k = 0; k < width; k++) items[k] = map.op(from[k], i + k);
}

template <class T, class Base, class Op> struct OnWrite {
  using Item = T;
  Base base;
  Op op;

  GP_INLINE void set(i64 i, const T &item) const { base.set(i, op(item, i)); }
};

template <class T, class Base, class Op, int width>
GP_INLINE void store_vector(const OnWrite<T, Base, Op> &view, i64 i, const T (&items)[width]) {
  ItemOf<Base> to[width];
#pragma unroll
  for (int k = 0; k < width; k++) to[k] = view.op(items[k], i + k);
  store_vector(view.base, i, to);
}

template <class T> struct alignas(8) Discard {
  using Item = T;

  GP_INLINE void set(i64, const T &) const {}
};

template <class T, class Base> struct Slice {
  using Item = T;
  Base base;
  i64 first;

  GP_INLINE T get(i64 i) const { return base.get(first + i); }
  GP_INLINE void set(i64 i, const T &item) const { base.set(first + i, item); }
};

template <class T, class Base, int width>
GP_INLINE void load_vector(const Slice<T, Base> &slice, i64 i, T (&items)[width]) {
  load_vector(slice.base, slice.first + i, items);
}

template <class T, class Base, int width>
GP_INLINE void store_vector(const Slice<T, Base> &slice, i64 i, const T (&items)[width]) {
  store_vector(slice.base, slice.first + i, items);
}

template <class T, class Base> struct Reverse {
  using Item = T;
  Base base;
  i64 last;

  GP_INLINE T get(i64 i) const { return base.get(last - i); }
  GP_INLINE void set(i64 i, const T &item) const { base.set(last - i, item); }
};

template <class T, class Base, class Positions, class BaseLength> struct Gather {
  using Item = T;
  Base base;
  Positions positions;
  BaseLength length;
  u64 origin;

  GP_INLINE T get(i64 i) const {
    const i64 at = find(i);
    return at < 0 ? T{} : base.get(at);
  }

  GP_INLINE void set(i64 i, const T &item) const {
    const i64 at = find(i);
    if (at >= 0) base.set(at, item);
  }

  GP_INLINE i64 find(i64 i) const {
    const i64 position = positions.get(i), limit = length.get();
    if (position - origin < u64(limit)) return position - origin;
    length.report(GP_BAD_POSITION, position, limit);
    return -1;
  }
};

// A view that supplies the bytes of a T at `offset`.
template <class T, class Base, int offset> struct Column {
  Base base;

  template <int width> GP_INLINE void read(i64 i, T (&items)[width]) const {
    ItemOf<Base> parts[width];
    if constexpr (width == 1)
      parts[0] = base.get(i);
    else
      load_vector(base, i, parts);
#pragma unroll
    for (int k = 0; k < width; k++)
      *reinterpret_cast<ItemOf<Base> *>(reinterpret_cast<u8 *>(&items[k]) + offset) = parts[k];
  }

  template <int width> GP_INLINE void write(i64 i, const T (&items)[width]) const {
    ItemOf<Base> parts[width];
#pragma unroll
    for (int k = 0; k < width; k++)
      parts[k] =
          *reinterpret_cast<const ItemOf<Base> *>(reinterpret_cast<const u8 *>(&items[k]) + offset);
    if constexpr (width == 1)
      base.set(i, parts[0]);
    else
      store_vector(base, i, parts);
  }
};

template <class T, class... Columns> struct Zip : Columns... {
  using Item = T;

  GP_INLINE T get(i64 i) const {
    T item[1] = {};
    (Columns::read(i, item), ...);
    return item[0];
  }

  GP_INLINE void set(i64 i, const T &value) const {
    const T item[1] = {value};
    (Columns::write(i, item), ...);
  }
};

template <class T, class... Columns, int width>
GP_INLINE void load_vector(const Zip<T, Columns...> &zip, i64 i, T (&items)[width]) {
#pragma unroll
  for (int k = 0; k < width; k++) items[k] = T{};
  (static_cast<const Columns &>(zip).read(i, items), ...);
}

template <class T, class... Columns, int width>
GP_INLINE void store_vector(const Zip<T, Columns...> &zip, i64 i, const T (&items)[width]) {
  (static_cast<const Columns &>(zip).write(i, items), ...);
}

// The first item, then `op` of each item and the one before it.
template <class T, class Base, class Op> struct Adjacent {
  using Item = T;
  Base base;
  Op op;

  GP_INLINE T get(i64 i) const { return i == 0 ? base.get(0) : op(base.get(i - 1), base.get(i)); }
};

// Whether each key starts a run of equal keys.
template <class, class Keys, class Equal> struct Heads {
  using Item = bool;
  Keys keys;
  Equal equal;

  GP_INLINE bool get(i64 i) const { return i == 0 || !equal(keys.get(i - 1), keys.get(i)); }
};

} // namespace gpuprim
