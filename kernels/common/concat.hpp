// One view after another.
#pragma once

#include <gpuprim/common/buffer.hpp>

namespace gpuprim {

template <class T, class First, class Second, class FirstLength> struct Concat {
  using Item = T;
  First first;
  Second second;
  FirstLength first_length;
  i64 second_bound;

  GP_INLINE T get(i64 i) const { return get(i, first_length.get()); }

  // A slice keeps its length though the first part's count falls, so it can pass the second's end.
  GP_INLINE T get(i64 i, i64 split) const {
    return i < split ? first.get(i) : i - split < second_bound ? second.get(i - split) : T{};
  }
};

template <class T, class First, class Second, class FirstLength, int width, class Layout>
GP_INLINE void load_vector(const Concat<T, First, Second, FirstLength> &view, i64 i,
                           T (&items)[width], Layout layout) {
  const i64 split = view.first_length.get();
#pragma unroll
  for (int k = 0; k < width; k++) items[k] = view.get(i + layout.offset(k), split);
}

template <class T, class First, class Second, class FirstLength>
GP_INLINE T *find_stretch(const Concat<T, First, Second, FirstLength> &view, i64 i, i64 count) {
  const i64 split = view.first_length.get();
  if (i + count <= split) return find_stretch(view.first, i, count);
  const bool is_in_second = split <= i && i + count - split <= view.second_bound;
  return is_in_second ? find_stretch(view.second, i - split, count) : nullptr;
}

template <class, class First, class Second> struct JointLength {
  First first;
  Second second;

  GP_INLINE i64 get() const { return first.get() + second.get(); }
};

} // namespace gpuprim
