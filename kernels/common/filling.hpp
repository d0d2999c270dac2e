// Results whose length the data decides, in room that may be too short for them.
#pragma once

#include <gpuprim/common/buffer.hpp>

namespace gpuprim {

// Drops what is written past its end.
template <class T, class Base> struct Capped {
  using Item = T;
  Base base;
  i64 capacity;

  GP_INLINE void set(i64 i, const T &item) const {
    if (i < capacity) base.set(i, item);
  }
};

// Keeps the layout, by which a warp may store its structs together.
template <class T, class Base, int width, class Layout, class = decltype(Layout::reach)>
GP_INLINE void store_capped(const Capped<T, Base> &view, i64 i, const T (&items)[width],
                            Layout layout, int) {
  constexpr i64 far_behind = -(1 << 30);
  layout.reach = int(lesser<i64>(layout.reach, greater(view.capacity - 1 - i, far_behind)));
  store_vector(view.base, i, items, layout);
}

template <class T, class Base, int width, class Layout>
GP_INLINE void store_capped(const Capped<T, Base> &view, i64 i, const T (&items)[width],
                            Layout layout, long) {
  store_singly(view, i, items, layout);
}

template <class T, class Base, int width, class Layout>
GP_INLINE void store_vector(const Capped<T, Base> &view, i64 i, const T (&items)[width],
                            Layout layout) {
  store_capped(view, i, items, layout, 0);
}

// Turns a result's full length, in `total`, into how much of it was written. That goes to `total`
// again and to `count`.
template <class, class Total, class Count, class Needed> struct Fit {
  Total total;
  Count count;
  Needed needed;
  i64 capacity, most_needed;
  Reporter report;

  GP_INLINE void operator()(i64) const {
    const i64 full = total.get(0);
    total.set(0, lesser(full, capacity));
    count.set(lesser(full, capacity));
    if (needed.data) needed.set(lesser(full, most_needed));
    if (needed.data && full > most_needed) report(GP_NARROW_NEEDED, full);
    if (!needed.data && full > capacity) report(GP_SHORT_OUT, full, capacity);
  }
};

// As a predicate.
template <class, class Flags> struct FlagAt {
  Flags flags;

  template <class T> GP_INLINE bool operator()(const T &, i64 i) const { return flags.get(i); }
};

// Whether a run of equal keys begins or ends at each offset, up to the length itself.
template <class, class Keys, class Equal, class KeysLength> struct RunBounds {
  using Item = bool;
  Keys keys;
  Equal equal;
  KeysLength length;

  GP_INLINE bool get(i64 i) const {
    return i == 0 || i >= length.get() || !equal(keys.get(i - 1), keys.get(i));
  }
};

} // namespace gpuprim
