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
