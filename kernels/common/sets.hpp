// Telling from a needle's lower bound whether the sorted items have it.
#pragma once

#include <gpuprim/common/buffer.hpp>

namespace gpuprim {

template <class, class Sorted, class SortedLength, class Needles, class Less> struct Membership {
  Sorted sorted;
  SortedLength length;
  Needles needles;
  Less less;

  GP_INLINE bool operator()(i64 lower_bound, i64 i) const {
    return lower_bound < length.get() && !less(needles.get(i), sorted.get(lower_bound));
  }
};

} // namespace gpuprim
