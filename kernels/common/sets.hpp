// Telling from a needle's lower bound whether the sorted items have it.
#pragma once

#include <gpuprim/common/search.hpp>

namespace gpuprim {

// How many equal items stand before item `i` of a sorted view. Runs are mostly short, so the search
// gallops back from there.
template <class View, class Less> GP_INLINE i64 rank_in_run(const View &view, i64 i, Less less) {
  const ItemOf<View> item = view.get(i);
  const auto is_before = [&](i64 k) { return less(view.get(k), item); };
  i64 reach = 1;
  while (reach <= i && !is_before(i - reach)) reach *= 2;
  return i - partition_point(greater<i64>(i - reach + 1, 0), i - reach / 2, is_before);
}

// With GP_MATCHED and GP_UNMATCHED the needles are sorted too, and each item matches only one: the
// third of a run of equal needles needs a third equal item.
template <class, class Sorted, class SortedLength, class Needles, class Less, int question>
struct Membership {
  Sorted sorted;
  SortedLength length;
  Needles needles;
  Less less;

  GP_INLINE bool operator()(i64 lower_bound, i64 i) const {
    const auto has_at = [&](i64 at) {
      return at < length.get() && !less(needles.get(i), sorted.get(at));
    };
    bool is_found = has_at(lower_bound);
    if constexpr (question != GP_CONTAINED)
      is_found =
          is_found && has_at(lower_bound + rank_in_run<Needles, const Less &>(needles, i, less));
    return is_found != (question == GP_UNMATCHED);
  }
};

} // namespace gpuprim
