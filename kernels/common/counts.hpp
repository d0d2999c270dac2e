// Working with lengths that only the device knows.
#pragma once

#include <gpuprim/common/buffer.hpp>

namespace gpuprim {

template <class, class First, class Second, class Count> struct DeriveCount {
  First first;
  Second second;
  Count count;
  i64 less, most;

  GP_INLINE void operator()(i64) const {
    count.set(0, lesser(greater<i64>(first.get() + second.get() - less, 0), most));
  }
};

// A length, or anything else with a `get()`, as a view of one item.
template <class T, class Source> struct Single {
  using Item = T;
  Source source;

  GP_INLINE T get(i64) const { return source.get(); }
};

// A view's last item, as a view of one item or as an `init`; zeros if it has none.
template <class T, class View, class ViewLength> struct Last {
  using Item = T;
  View view;
  ViewLength length;

  GP_INLINE T get(i64 = 0) const {
    const i64 count = length.get();
    return count ? view.get(count - 1) : T{};
  }
};

// The offsets of segments of one size.
template <class, class ItemsLength> struct EvenOffsets {
  using Item = i64;
  ItemsLength length;
  i64 size;

  GP_INLINE i64 get(i64 k) const { return lesser(k * size, length.get()); }
};

// How many of those there are.
template <class, class ItemsLength> struct EvenOffsetsLength {
  ItemsLength length;
  i64 size;

  GP_INLINE i64 get() const { return divide_up(length.get(), size) + 1; }
};

// Past its count, a view goes on with its last item; or with zeros, if it has none.
template <class T, class View, class ViewLength> struct Padded {
  using Item = T;
  View view;
  ViewLength length;

  GP_INLINE T get(i64 i) const {
    const i64 count = length.get();
    return count ? view.get(lesser(i, count - 1)) : T{};
  }
};

} // namespace gpuprim
