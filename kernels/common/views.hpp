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

template <class T, class Base, class Op, int width, class Layout>
GP_INLINE void load_vector(const Map<T, Base, Op> &map, i64 i, T (&items)[width], Layout layout) {
  ItemOf<Base> from[width];
  load_vector(map.base, i, from, layout);
#pragma unroll
  for (int k = 0; k < width; k++) items[k] = map.op(from[k], i + layout.offset(k));
}

template <class T, class Base, class Op> struct OnWrite {
  using Item = T;
  Base base;
  Op op;

  GP_INLINE void set(i64 i, const T &item) const { base.set(i, op(item, i)); }
};

template <class T, class Base, class Op, int width, class Layout>
GP_INLINE void store_vector(const OnWrite<T, Base, Op> &view, i64 i, const T (&items)[width],
                            Layout layout) {
  ItemOf<Base> to[width];
#pragma unroll
  for (int k = 0; k < width; k++)
    if (layout.has(k)) to[k] = view.op(items[k], i + layout.offset(k));
  store_vector(view.base, i, to, layout);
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

template <class T, class Base, int width, class Layout>
GP_INLINE void load_vector(const Slice<T, Base> &slice, i64 i, T (&items)[width], Layout layout) {
  load_vector(slice.base, slice.first + i, items, layout);
}

template <class T, class Base, int width, class Layout>
GP_INLINE void store_vector(const Slice<T, Base> &slice, i64 i, const T (&items)[width],
                            Layout layout) {
  store_vector(slice.base, slice.first + i, items, layout);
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

// With no report between them, the loads are in flight together.
template <class T, class Base, class Positions, class BaseLength, int width, class Layout>
GP_INLINE void load_vector(const Gather<T, Base, Positions, BaseLength> &gather, i64 i,
                           T (&items)[width], Layout layout) {
  ItemOf<Positions> positions[width];
  load_vector(gather.positions, i, positions, layout);
  const u64 limit = gather.length.get();
  int bad = width;
#pragma unroll
  for (int k = width - 1; k >= 0; k--) {
    const u64 at = i64(positions[k]) - gather.origin;
    items[k] = at < limit ? gather.base.get(at) : T{};
    if (at >= limit) bad = k;
  }
  if (bad < width) gather.find(i + layout.offset(bad));
}

// A view that supplies the bytes of a T at `offset`.
template <class T, class Base, int offset> struct Column {
  Base base;

  template <int width, class Layout>
  GP_INLINE void read(i64 i, T (&items)[width], Layout layout) const {
    ItemOf<Base> parts[width];
    load_vector(base, i, parts, layout);
#pragma unroll
    for (int k = 0; k < width; k++)
      *reinterpret_cast<ItemOf<Base> *>(reinterpret_cast<u8 *>(&items[k]) + offset) = parts[k];
  }

  template <int width, class Layout>
  GP_INLINE void write(i64 i, const T (&items)[width], Layout layout) const {
    ItemOf<Base> parts[width];
#pragma unroll
    for (int k = 0; k < width; k++) parts[k] = part_of(items[k]);
    store_vector(base, i, parts, layout);
  }

  static GP_INLINE const ItemOf<Base> &part_of(const T &item) {
    return *reinterpret_cast<const ItemOf<Base> *>(reinterpret_cast<const u8 *>(&item) + offset);
  }
};

template <class T, class... Columns> struct Zip : Columns... {
  using Item = T;

  GP_INLINE T get(i64 i) const {
    T item[1] = {};
    (Columns::read(i, item, Spaced<1>{}), ...);
    return item[0];
  }

  GP_INLINE void set(i64 i, const T &value) const {
    (Columns::base.set(i, Columns::part_of(value)), ...);
  }
};

template <class T, class... Columns, int width, class Layout>
GP_INLINE void load_vector(const Zip<T, Columns...> &zip, i64 i, T (&items)[width], Layout layout) {
#pragma unroll
  for (int k = 0; k < width; k++) items[k] = T{};
  (static_cast<const Columns &>(zip).read(i, items, layout), ...);
}

template <class T, class... Columns, int width, class Layout>
GP_INLINE void store_vector(const Zip<T, Columns...> &zip, i64 i, const T (&items)[width],
                            Layout layout) {
  (static_cast<const Columns &>(zip).write(i, items, layout), ...);
}

// Calls `visit(k, earlier, item)` on the items of a vector. The view's first is its own `earlier`.
template <int width, class View, class Layout, class Visit>
GP_INLINE void for_neighbours(const View &view, i64 i, Layout layout, Visit visit) {
  constexpr bool are_adjacent = is_same<Layout, Aligned> || is_same<Layout, Unaligned>;
  ItemOf<View> items[width], earlier[width];
  load_vector(view, i, items, layout);
#pragma unroll
  for (int k = 0; k < width; k++)
    earlier[k] = are_adjacent && k > 0 ? items[greater(k - 1, 0)]
                                       : view.get(greater<i64>(i + layout.offset(k) - 1, 0));
#pragma unroll
  for (int k = 0; k < width; k++) visit(k, earlier[k], items[k]);
}

// The first item, then `op` of each item and the one before it.
template <class T, class Base, class Op> struct Adjacent {
  using Item = T;
  Base base;
  Op op;

  GP_INLINE T get(i64 i) const { return i == 0 ? base.get(0) : op(base.get(i - 1), base.get(i)); }
};

template <class T, class Base, class Op, int width, class Layout>
GP_INLINE void load_vector(const Adjacent<T, Base, Op> &view, i64 i, T (&items)[width],
                           Layout layout) {
  for_neighbours<width>(view.base, i, layout, [&](int k, const T &earlier, const T &item) {
    items[k] = i + layout.offset(k) == 0 ? item : view.op(earlier, item);
  });
}

template <class T, class Base> constexpr bool loads_vectors<Slice<T, Base>> = loads_vectors<Base>;
template <class T, class Base, class Op>
constexpr bool loads_vectors<Map<T, Base, Op>> = loads_vectors<Base>;
template <class T, class Base, class Op>
constexpr bool loads_vectors<Adjacent<T, Base, Op>> = loads_vectors<Base>;
template <class T, class... Bases, int... offsets>
constexpr bool loads_vectors<Zip<T, Column<T, Bases, offsets>...>> = (loads_vectors<Bases> && ...);

// Whether each key starts a run of equal keys.
template <class, class Keys, class Equal> struct Heads {
  using Item = bool;
  Keys keys;
  Equal equal;

  GP_INLINE bool get(i64 i) const { return i == 0 || !equal(keys.get(i - 1), keys.get(i)); }
};

template <class T, class Keys, class Equal, int width, class Layout>
GP_INLINE void load_vector(const Heads<T, Keys, Equal> &view, i64 i, bool (&items)[width],
                           Layout layout) {
  for_neighbours<width>(view.keys, i, layout, [&](int k, const auto &earlier, const auto &key) {
    items[k] = i + layout.offset(k) == 0 || !view.equal(earlier, key);
  });
}

} // namespace gpuprim
