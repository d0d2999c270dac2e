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

template <class T, class Base, class Op, int run>
GP_INLINE void read_run(const Map<T, Base, Op> &map, i64 i, T (&items)[run]) {
  ItemOf<Base> from[run];
  read_run(map.base, i, from);
#pragma unroll
  for (int k = 0; k < run; k++) items[k] = map.op(from[k], i + k);
}

template <class T, class Base, class Op> struct OnWrite {
  using Item = T;
  Base base;
  Op op;

  GP_INLINE void set(i64 i, const T &item) const { base.set(i, op(item, i)); }
};

template <class T, class Base, class Op, int run>
GP_INLINE void write_run(const OnWrite<T, Base, Op> &view, i64 i, const T (&items)[run]) {
  ItemOf<Base> to[run];
#pragma unroll
  for (int k = 0; k < run; k++) to[k] = view.op(items[k], i + k);
  write_run(view.base, i, to);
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

template <class T, class Base, int run>
GP_INLINE void read_run(const Slice<T, Base> &slice, i64 i, T (&items)[run]) {
  read_run(slice.base, slice.first + i, items);
}

template <class T, class Base, int run>
GP_INLINE void write_run(const Slice<T, Base> &slice, i64 i, const T (&items)[run]) {
  write_run(slice.base, slice.first + i, items);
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

  template <int run> GP_INLINE void read(i64 i, T (&items)[run]) const {
    ItemOf<Base> parts[run];
    if constexpr (run == 1)
      parts[0] = base.get(i);
    else
      read_run(base, i, parts);
#pragma unroll
    for (int k = 0; k < run; k++)
      *reinterpret_cast<ItemOf<Base> *>(reinterpret_cast<u8 *>(&items[k]) + offset) = parts[k];
  }

  template <int run> GP_INLINE void write(i64 i, const T (&items)[run]) const {
    ItemOf<Base> parts[run];
#pragma unroll
    for (int k = 0; k < run; k++)
      parts[k] =
          *reinterpret_cast<const ItemOf<Base> *>(reinterpret_cast<const u8 *>(&items[k]) + offset);
    if constexpr (run == 1)
      base.set(i, parts[0]);
    else
      write_run(base, i, parts);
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

template <class T, class... Columns, int run>
GP_INLINE void read_run(const Zip<T, Columns...> &zip, i64 i, T (&items)[run]) {
#pragma unroll
  for (int k = 0; k < run; k++) items[k] = T{};
  (static_cast<const Columns &>(zip).read(i, items), ...);
}

template <class T, class... Columns, int run>
GP_INLINE void write_run(const Zip<T, Columns...> &zip, i64 i, const T (&items)[run]) {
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
